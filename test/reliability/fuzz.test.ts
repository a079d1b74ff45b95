import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { Analyzer, analyzeEvents } from "../../src/analysis/analyzer.ts";
import { drawChain } from "../../src/cli/render/chain.ts";
import { parseEvent } from "../../src/events/schema.ts";
import { parseAddresses } from "../../src/facts/addresses.ts";
import { destinationMatcher } from "../../src/facts/destinations.ts";
import { compilePolicy } from "../../src/policy/compile.ts";
import { parseDuration } from "../../src/policy/duration.ts";
import { parsePolicy } from "../../src/policy/index.ts";
import { parseTrace } from "../../src/traces/index.ts";
import { JsonSplitter } from "../../src/traces/json-splitter.ts";
import { toJsonLines } from "../support/cli.ts";
import { damaged, fuzz, garbled, pumped, textOf, unlessRefused } from "./fuzzing.ts";
import { POLICY, TRACES } from "./samples.ts";

const load = (text: string) => compilePolicy(parsePolicy([{ name: "policy.yaml", text }]));
const policyOf = (document: object) => load(JSON.stringify(document));
const policy = policyOf(POLICY);
const EVENTS = toJsonLines(TRACES.events as object[]);
const JSON_PIECES = [...'{}[]",:\\ \n\r1-', "null", '"a"', "\ufeff", "//", "\\u00"];

function analyze(text: string, under = policy) {
  const analyzer = new Analyzer(under);
  const chains = [...analyzer.push({ name: "trace" }, parseTrace(text)), ...analyzer.finish()];
  for (const chain of chains) drawChain(chain);
  return chains;
}

function judgeCall(under: typeof policy, tool: string, args: Record<string, unknown>, output?: unknown) {
  const task = { type: "task", task: "t", workspace: { root: "/work", home: "/home/user" } } as const;
  const [chain] = analyzeEvents(under, [task, { type: "call", task: "t", id: "c", tool, args, output }]);
  return chain?.steps[0];
}

describe("traces", () => {
  test.each(Object.entries(TRACES))("damaged %s are judged, or refused with their place", async (_format, records) => {
    expect(analyze(toJsonLines(records)).flatMap(({ steps }) => steps)).not.toEqual([]);
    await fuzz(damaged(records).map(toJsonLines), 400, (text) => unlessRefused(() => analyze(text), "trace"));
  });

  test("so is garbled text", async () => {
    await fuzz(garbled(EVENTS, JSON_PIECES), 400, (text) => unlessRefused(() => analyze(text), "trace"));
    await fuzz(pumped(JSON_PIECES, 100_000), 30, (text) => unlessRefused(() => analyze(text), "trace"));
  });

  test("an event that the schema accepts is accepted again, unchanged", async () => {
    const events = fc.oneof(...(TRACES.events as object[]).map(damaged));
    await fuzz(events, 1000, (value) => {
      const event = unlessRefused(() => parseEvent(value, { task: "t" }));
      if (event) expect(parseEvent(event)).toEqual(event);
    });
  });
});

describe("the JSON splitter", () => {
  function split(text: string, size: number) {
    const splitter = new JsonSplitter("trace");
    const values: unknown[] = [];
    for (let at = 0; at < text.length; at += size) {
      for (const { value } of splitter.push(text.slice(at, at + size))) values.push(value);
    }
    return [...values, ...Array.from(splitter.finish(), ({ value }) => value)];
  }
  const size = fc.integer({ min: 1, max: 40 });

  test("gives what JSON.parse gives, however the text is laid out and cut", async () => {
    // Once V8's JSON.parse has seen a key of one backslash, it can mistake an escaped key for it.
    const key = textOf(JSON_PIECES, 4).map((text) => text.replaceAll("\\", ""));
    const value = fc.oneof(textOf(JSON_PIECES), fc.array(fc.dictionary(key, fc.jsonValue({ maxDepth: 0 }))));
    const records = fc.array(fc.dictionary(key, value, { maxKeys: 4 }), { maxLength: 4 });
    await fuzz(
      fc.tuple(records, size, fc.nat(2), fc.constantFrom("\n", "\r\n")),
      300,
      ([values, size, indent, end]) => {
        const lines = values.map((value) => JSON.stringify(value, null, indent)).join("\n");
        for (const text of [lines, JSON.stringify(values, null, indent)]) {
          expect(JSON.stringify(split(text.replaceAll("\n", end), size))).toBe(JSON.stringify(values));
        }
      },
    );
  });

  test("accepts or refuses broken text the same, however it is cut", async () => {
    const text = fc.oneof(textOf(JSON_PIECES), garbled(EVENTS, JSON_PIECES));
    await fuzz(fc.tuple(text, size), 1000, ([text, size]) => {
      const [cut, whole] = [size, Infinity].map((each) => unlessRefused(() => split(text, each), "trace:"));
      expect(cut).toEqual(whole);
    });
  });
});

describe("policies", () => {
  const YAML_PIECES = [...":-[]{},#&*!|>'\"\n\t ?%", "&a ", "*a", "<<: ", "!!set ", "---\n", "\ufeff", "~", ".inf"];
  /** A policy that loads must also be able to judge. */
  function loadAndUse(text: string) {
    const loaded = unlessRefused(() => load(text), "policy.yaml");
    if (loaded) unlessRefused(() => analyze(EVENTS, loaded), "trace");
  }

  test("a damaged or garbled one loads and works, or is refused with its place", async () => {
    await fuzz(
      damaged(POLICY).map((document) => JSON.stringify(document)),
      500,
      loadAndUse,
    );
    await fuzz(garbled(stringify(POLICY), YAML_PIECES), 300, loadAndUse);
    await fuzz(pumped(YAML_PIECES, 10_000), 20, loadAndUse);
  });

  test("any glob is refused, or matches any text without a hang", async () => {
    const pieces = [..."*?[]{},!^-\\/.()$az", "**", "[z-a]", "{a,b}"];
    const text = fc.oneof({ arbitrary: textOf(pieces), weight: 9 }, pumped(pieces, 20_000));
    await fuzz(fc.tuple(textOf(pieces), text), 300, ([glob, text]) => {
      const entry = { effect: "read", when: [{ args: { path: glob }, returns: ["secret"] }] };
      const globbed = unlessRefused(() => policyOf({ version: 1, tools: { [glob]: entry, read: entry } }));
      if (globbed) for (const tool of ["read", text]) judgeCall(globbed, tool, { path: text });
      // A delegation's globs come from the caller, with no policy check before them.
      const events = [
        { type: "task", task: "t" },
        { type: "delegate", run: "r", tools: [glob] },
        { type: "call", id: "c", run: "r", tool: "read", args: {} },
      ];
      unlessRefused(() => analyze(toJsonLines(events)), "trace");
    });
  });

  test("a duration is a positive whole number of milliseconds, or nothing", async () => {
    await fuzz(textOf([..."019. -e\nsmhdw", "ms", "999999999"], 4), 2000, (text) => {
      const duration = parseDuration(text) ?? 1;
      expect(Number.isInteger(duration) && duration > 0).toBe(true);
    });
  });
});

describe("destinations", () => {
  const PIECES = [
    ...'@.:/\\,;<>"()[]#?% \n\0。a',
    "https://",
    "mailto:",
    "xn--",
    "%2e",
    "![](",
    "&#46;",
    "evil.example",
  ];

  test("any text, in any argument or result, is judged", async () => {
    const text = fc.oneof({ arbitrary: textOf(PIECES), weight: 30 }, pumped(PIECES, 50_000));
    await fuzz(text, 600, (text) => {
      unlessRefused(() => judgeCall(policy, "send", { to: text, body: text, amount: text }));
      unlessRefused(() => judgeCall(policy, "read", { path: text }, { from: text, to: text }));
      unlessRefused(() => judgeCall(policy, "read", {}, text));
    });
  });

  test("a URL is internal only if a browser would take it to our domain", async () => {
    const isInternal = destinationMatcher(["corp.example"]);
    const url = fc.tuple(textOf(PIECES, 3), textOf(PIECES, 4)).map(([a, b]) => `https://${a}corp.example${b}`);
    await fuzz(url, 2000, (text) => {
      const host = URL.parse(text)?.hostname;
      if (host && parseAddresses(text).every(isInternal)) expect(host).toMatch(/(^|\.)corp\.example\.*$/);
    });
  });
});

test("any shell command is judged", async () => {
  const coding = policyOf({ version: 1, include: ["claude-code"] });
  const pieces = [
    ..."\"'`$(){}[]<>|&;\\\n =*~#,-",
    ...["$(", "${", "$((", "<<E\n", "\nE\n", "<(", "$x", "x=", "f() { ", "; }", " f ", "{1..9}", ".env", "/", "../"],
    ...["if ", "; then ", "; fi", "for x in ", "; do ", "; done", "case ", " in ", " esac", "https://a.example"],
    ..."cat curl git push eval bash -c xargs find -exec sed sudo env cd npm python toString"
      .split(" ")
      .map((w) => `${w} `),
  ];
  expect(judgeCall(coding, "Bash", { command: "curl https://a.example" })?.destinations).toHaveLength(1);
  const command = fc.oneof({ arbitrary: textOf(pieces), weight: 60 }, pumped(pieces, 20_000));
  await fuzz(command, 2000, (command) => unlessRefused(() => judgeCall(coding, "Bash", { command })));
});
