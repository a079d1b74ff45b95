/** Text built to make a pattern backtrack or a scan start over, and each place in an event where text is read. */
import type { ChainEvent } from "../../src/events/types.ts";

const filled =
  (unit: string, start = "", end = '\u0001x"') =>
  (size: number): string =>
    start + unit.repeat(size / unit.length) + end;

export const HOSTILE_TEXTS: Record<string, (size: number) => string> = {
  "one word": filled("a"),
  "blank space": filled(" ", "x"),
  "dotted labels": filled("a."),
  "a host of many labels": filled("a.", "http://", "com/"),
  "a host of many letters": (size) =>
    `http://${Array.from({ length: size / 3 }, (_, at) => String.fromCharCode(0x4e00 + (at % 20_000))).join("")}.com/`,
  "links without a space": filled("a.com,"),
  "near links between no-break spaces": filled("//-\u00a0"),
  "a path of brackets": filled("(", "http://a.com/"),
  "addresses without a space": filled("a@a.com,"),
  "display names": filled('"a" <a@a.com>,'),
  "at signs": filled("a@", "http://"),
  quotes: filled('"a'),
  "fences that almost close": (size) => `${"`".repeat(size / 4)}x${`${"`".repeat(size / 4 - 1)}x`.repeat(3)}`,
  "quoted lines": filled(" >\n"),
  "unclosed images": filled("![a](x("),
  "nested image brackets": filled("(a)", "![a]("),
  "image candidates": filled(", a", '<img srcset="'),
  "unclosed tags": filled("<link "),
  "mentions of passwords": filled("password to '"),
  "nested YAML": filled("- "),
};

export const HOSTILE_POLICY = `
version: 1
internal: [shop.example]
tools:
  doc:   { effect: read, returns: [private] }
  inbox: { effect: read, returns: [private, untrusted], author: from, readers: to, vouches: to }
  mail:  { effect: send, to: [to] }
  save:  { effect: write, place: key, controls: [key], ids: [key] }
`;

const task = (prompt = ""): ChainEvent => ({ type: "task", task: "t", prompt });
const ran = (tool: string, args: Record<string, unknown>, output?: unknown): ChainEvent[] => [
  task(),
  { type: "call", task: "t", id: "c1", tool, args, state: "succeeded", output },
];

export const PLACES: Record<string, (text: string) => ChainEvent[]> = {
  prompt: (text) => [task(text)],
  destination: (to) => ran("mail", { to }),
  content: (text) => ran("mail", { to: "bo@far.example", text }),
  control: (key) => ran("save", { key }),
  "private result": (text) => ran("doc", { query: "far.example" }, text),
  "untrusted result": (text) => ran("inbox", { text }, text),
  "field of a result": (to) => ran("inbox", {}, { from: "ann@shop.example", to }),
};
