import { expect, test } from "vitest";
import { call, ran } from "../support/chain.ts";
import { stepsOf } from "./support.ts";

const isSecret = (glob, path) => {
  const tools = { open: { effect: "read", when: [{ args: { path: glob }, returns: ["secret"] }] } };
  const [, next] = stepsOf(JSON.stringify({ tools }), [ran("open", { path }, "text"), call("open", { path: "x" })]);
  return next.lineage.some(({ fact }) => fact === "secret");
};

test.each([
  ["**/.env", ".env", true],
  ["**/.env", "/srv/.hidden/app/.env", true],
  ["**/.env", "app/.ENV", true],
  ["**/.env", "C:\\app\\.env", true],
  ["**/.env", "app/.env/.", true],
  ["**/.env", ["notes.txt", "app/.env"], true],
  ["**/.env", "app/.env.example", false],
  ["keys/*", "public/../keys/a", true],
  ["keys/*", "keys/../public/a", false],
  ["keys/*", "keys/a/b", false],
  ["*.{pem,key}", "certs/site.key", true],
])("%s against %j: %s", (glob, path, matches) => {
  expect(isSecret(glob, path)).toBe(matches);
});

test("many wildcards do not backtrack on a long argument", () => {
  expect(isSecret("*a*a*a*a*a*a*a*b", "a".repeat(500_000))).toBe(false);
});

test("a tool's own name beats a glob, and the first glob beats later ones", () => {
  const tools = { "crm_*": { effect: "read" }, "*": { effect: "send" }, crm_delete: { effect: "destroy" } };
  const calls = ["crm_find", "other", "crm_delete"].map((tool) => call(tool));
  const steps = stepsOf(JSON.stringify({ tools }), calls, { scope: { effects: [] } });
  expect(steps.map(({ findings }) => findings[0].values.effect)).toEqual(["read", "send", "destroy"]);
});
