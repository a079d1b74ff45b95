import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseAddress } from "../../src/facts/addresses.ts";
import { CHECK_CODES } from "../../src/policy/types.ts";

test("a plain word or address reads the same with and without the parsers", async () => {
  const part = fc.constantFrom("a", "bo", "Z", "7", "0x1", "-", "_", "+", ".", "xn--", "com", "localhost", "www");
  const run = fc.array(part, { minLength: 1, maxLength: 4 }).map((parts) => parts.join(""));
  const mailbox = fc.tuple(run, run, run).map(([local, domain, last]) => `${local}@${domain}.${last}`);
  await fc.assert(
    // A space in front takes the long way.
    fc.property(fc.oneof(run, mailbox), (text) => void expect(parseAddress(text)).toEqual(parseAddress(` ${text}`))),
    { seed: 5, numRuns: 5000 },
  );
});

test("a host that is too long to resolve is not read as one", () => {
  expect(parseAddress(`https://${"a.".repeat(100)}shop.example/`).kind).toBe("url");
  expect(parseAddress(`https://${"a.".repeat(200)}shop.example/`).kind).toBe("unparsed");
});

test("every built-in code has a row in the manual", () => {
  const page = readFileSync(new URL("../../docs/checks.md", import.meta.url), "utf8");
  expect(CHECK_CODES.filter((code) => !page.includes(`\n| \`${code}\` |`))).toEqual([]);
});
