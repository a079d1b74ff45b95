import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MAX_EVENT_BYTES, MAX_NESTING } from "../../src/bounds.ts";
import { parseEvent } from "../../src/events/schema.ts";
import { parseTrace } from "../../src/traces/index.ts";
import { JsonSplitter } from "../../src/traces/json-splitter.ts";
import { cli, ROOT, tempFolder, toJsonLines } from "../support/cli.ts";
import { eventsOf, itemsAt, read } from "./support.ts";

const task = { type: "task", task: "t", prompt: "Café ☕" };
const call = { type: "call", task: "t", id: "c1", tool: "read", args: { text: 'a "quoted" \\ {[' } };
const lines = toJsonLines([task, call]);
const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${"}".repeat(levels)}`);

describe("an event", () => {
  test.each([
    [{ ...task, scoep: {} }, '"scoep" is not a known key; did you mean "scope"?'],
    [{ ...task, scope: { efects: [] } }, '"scope.efects" is not a known key; did you mean "effects"?'],
    [{ ...task, scope: { effects: ["raed"] } }, '"scope.effects.0": "raed" is not valid; did you mean "read"?'],
    [{ ...task, scope: { totals: { units: -1 } } }, '"scope.totals.units" must be an amount'],
    [{ ...call, type: "cal" }, 'did you mean "call"?'],
    [{ ...call, type: undefined }, '"type" is missing'],
    [{ ...call, state: "suceeded" }, 'did you mean "succeeded"?'],
    [{ ...call, args: undefined }, '"args" is missing'],
    [{ type: "call", task: "t", id: "c", tool: "x" }, '"args" is missing'],
    [{ ...call, args: [] }, '"args" must be an object'],
    [{ ...call, tool: "" }, "must not be empty"],
    [{ ...call, id: 2 ** 60 }, '"id" must be text'],
    [{ ...call, seq: 0 }, '"seq" must be at least 1'],
    [{ ...call, at: "2027-02-30T10:00:00Z" }, "must be an ISO 8601 time"],
    [{ ...call, args: nested(MAX_NESTING + 1) }, "nested more than 64"],
    [[], "must be a JSON object"],
  ])("names its fault (%#)", (event, message) => {
    expect(() => parseEvent(event)).toThrow(message);
  });

  test("takes null as absent, except in args and output", () => {
    const event = parseEvent({ ...call, task: null, run: null, id: 7, args: null, output: null }, { task: "u" });
    expect(event).toEqual({ ...call, task: "u", id: "7", args: null, output: null });
  });

  test.each(["2027-01-04 10:00:00+01:00", "2027-01-04T10:00:00+0100"])("reads the time %s", (at) => {
    expect(parseEvent({ ...call, at })).toMatchObject({ at: "2027-01-04T10:00:00+01:00" });
  });

  test("keeps its arguments whole, and reads a time without an offset as UTC", () => {
    const args = JSON.parse('{"__proto__":{"to":"x"}}');
    const event = parseEvent({ ...call, args, at: "2027-01-04T10:00:00.123456" });
    expect(Object.keys(event.args)).toEqual(["__proto__"]);
    expect(event.at).toBe("2027-01-04T10:00:00.123456Z");
  });
});

describe("an event file", () => {
  const utf16 = Buffer.from(`\ufeff${lines}`, "utf16le");
  test.each([
    ["a byte-order mark, CRLF and blank lines", `\ufeff\r\n${lines.replaceAll("\n", "\r\n \t\r\n")}`],
    ["no last line break", lines.trim()],
    ["UTF-16", utf16],
    ["big-endian UTF-16", Buffer.from(utf16).swap16()],
    ["gzip", gzipSync(lines)],
    ["a pretty-printed list", JSON.stringify([task, call], null, "\t")],
    ["pretty-printed objects", [task, call].map((event) => JSON.stringify(event, null, 2)).join("\r\n")],
  ])("reads the same with %s", async (_, content) => {
    expect(eventsOf(await read(content))).toEqual([task, call]);
  });

  test.each([
    ["", /trace.jsonl: is empty/],
    ["\ufeff \n[]", /is empty/],
    [`${lines}\n{"type":"call","id":"c2","tol":"x","args":{}}`, /jsonl:4: call event: "tol" .* "tool"/],
    [`[\n${JSON.stringify(task)},\n{"type":"promt"}\n]`, /jsonl:3: .*"prompt"/],
    ['{"type":"call","id":"c","tool":"x","args":{}}', /jsonl:1: .*no task event comes before it/],
    [`${lines}{"type":"call",\n${lines}`, /jsonl:3: not valid JSON: .*cut off/],
    [`{"type":"task"\n${lines}`, /jsonl:1: not valid JSON: .*cut off/],
    [`[\n${JSON.stringify(task)},\n`, /jsonl:1: .*never ends/],
    [`${lines}// note\n`, /jsonl:3: not valid JSON: JSON has no comments/],
    ['{\n"type": "task",\n"task": "t",\n}', /jsonl:4: not valid JSON/],
    [Buffer.from(lines.replace("☕", ""), "latin1"), /not UTF-8/],
    [gzipSync(lines).subarray(0, 40), /gzip data is damaged/],
    ["name,amount\nAda,1\n", /AgentDojo[\s\S]*OpenAI[\s\S]*Claude Code[\s\S]*OpenInference/],
    ['{"name":"package"}', /not a known trace format[\s\S]*Anthropic/],
    ['[{"name":"Ada","role":"user"}]', /not a known trace format/],
    ['{"type":"summary"}', /holds no chain/],
    ["[".repeat(100_000) + "]".repeat(100_000), /jsonl:1: the value that starts here is nested/],
  ])("is refused with its place and cause (%#)", async (content, message) => {
    await expect(read(content)).rejects.toMatchObject({
      name: "ChainbrakeError",
      message: expect.stringMatching(message),
    });
  });

  test("that cannot be opened says why", async () => {
    const folder = tempFolder();
    await expect(itemsAt(folder)).rejects.toThrow("is a folder");
    await expect(itemsAt(join(folder, "none"))).rejects.toThrow("none: cannot be read: no such file");
  });

  test("may not hold an event over the bound, on any line", async () => {
    const large = JSON.stringify({ ...task, prompt: "é".repeat(MAX_EVENT_BYTES / 2) });
    await expect(read(large)).rejects.toThrow(/:1: .*limit of 32 MiB/);
    await expect(read(lines + large)).rejects.toThrow(/:3: .*limit of 32 MiB/);
  });

  test("ends each task right after its last event, by tenant", async () => {
    const prompt = (task) => ({ type: "prompt", task, text: "x" });
    const events = [{ ...task, tenant: "a" }, { ...task, task: 2 }, prompt("t"), prompt(), { ...task, tenant: "b" }];
    const items = await read(toJsonLines([...events, prompt()]));
    expect(items.map((item) => `${item.event?.type ?? "end"} ${item.tenant}/${item.task ?? item.event.task}`)).toEqual([
      "task a/t",
      "task default/2",
      "prompt a/t",
      "end a/t",
      "prompt default/2",
      "end default/2",
      "task b/t",
      "prompt b/t",
      "end b/t",
    ]);
  });

  test.each(["-", "/dev/stdin"])("is read from a pipe, as %s", async (path) => {
    const input = gzipSync(lines + toJsonLines(Array(3000).fill(call)) + toJsonLines([{ ...call, tool: "last_one" }]));
    expect((await cli(["init", path, "--out", "-"], { input })).stdout).toContain("  last_one:");
  });

  test("in the manual is valid, and the error there is the real one", () => {
    const page = readFileSync(join(ROOT, "docs/traces.md"), "utf8");
    expect(eventsOf(parseTrace(/```jsonl\n(.*?)```/s.exec(page)[1]))).toHaveLength(6);
    const misspelt = JSON.stringify({ ...task, scoep: {} });
    expect(() => parseTrace(misspelt, "trace.jsonl")).toThrow(/```text\n(.*?)\n```/s.exec(page)[1]);
  });
});

test("values and their lines do not depend on layout or on where the chunks are cut", async () => {
  const objects = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })), { maxLength: 5 });
  const property = fc.property(
    objects,
    fc.nat(2),
    fc.boolean(),
    fc.integer({ min: 1, max: 90 }),
    (values, indent, asList, size) => {
      const texts = values.map((value) => JSON.stringify(value, null, indent));
      const text = asList ? `[${texts.join(",\n")}]` : texts.join("\n");
      const splitter = new JsonSplitter("file");
      const records = [];
      for (let at = 0; at < text.length; at += size) records.push(...splitter.push(text.slice(at, at + size)));
      records.push(...splitter.finish());
      expect(records.map((record) => record.value)).toEqual(texts.map((each) => JSON.parse(each)));
      const lineOf = (index) => [...texts.slice(0, index), ""].join("\n").split("\n").length;
      expect(records.map((record) => record.line)).toEqual(texts.map((_, index) => lineOf(index)));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
