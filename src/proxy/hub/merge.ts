/** Makes one answer of several servers' answers. */
import manifest from "../../../package.json" with { type: "json" };
import { type Fields, isFields } from "../../facts/fields.ts";
import { itemsIn } from "../protocol/lists.ts";
import { META } from "../protocol/messages.ts";

export type Named<Value> = [server: string, value: Value];

/** Between a server's name and a tool's or prompt's. Model APIs allow no slash. */
export const JOINT = "__";

const IDENTITY = { name: "chainbrake", version: manifest.version };
/** The hub cannot tell which server a request of any other kind is for. */
const ROUTED = ["tools", "prompts", "resources", "logging", "completions", "tasks"];
const TASKS = "io.modelcontextprotocol/tasks";

export function union(left: unknown, right: unknown): unknown {
  if (Array.isArray(left) && Array.isArray(right)) return [...new Set([...left, ...right])];
  if (!isFields(left) || !isFields(right)) return left || (right ?? left);
  return Object.fromEntries(Object.keys({ ...left, ...right }).map((key) => [key, union(left[key], right[key])]));
}

/** An answer may be kept only as long, and as widely, as each of its parts. */
function caching(parts: Fields[]): Fields {
  if (!parts.some((part) => "resultType" in part)) return {};
  return {
    resultType: "complete",
    ttlMs: Math.min(...parts.map(({ ttlMs }) => Number(ttlMs) || 0)),
    cacheScope: parts.every(({ cacheScope }) => cacheScope === "public") ? "public" : "private",
  };
}

function description(results: Named<Fields>[]): Fields {
  const all = results.reduce<unknown>((sum, [, { capabilities }]) => union(sum, capabilities), {}) as Fields;
  const capabilities = Object.fromEntries(Object.entries(all).filter(([name]) => ROUTED.includes(name)));
  if (isFields(all.extensions) && all.extensions[TASKS]) capabilities.extensions = { [TASKS]: all.extensions[TASKS] };
  const notes = results.flatMap(([name, { instructions }]) =>
    instructions ? `The tools that start with ${name}${JOINT}:\n${instructions}` : [],
  );
  return { capabilities, ...(notes.length > 0 && { instructions: notes.join("\n\n") }) };
}

export function mergeHandshakes(results: Named<Fields>[]): Fields {
  const [oldest] = results.map(([, { protocolVersion }]) => String(protocolVersion)).sort();
  return { protocolVersion: oldest, serverInfo: IDENTITY, ...description(results) };
}

export function mergeDiscoveries(results: Named<Fields>[]): Fields {
  const parts = results.map(([, result]) => result);
  const [first = [], ...others] = parts.map(({ supportedVersions }) => [supportedVersions].flat());
  const supportedVersions = first.filter((version) => others.every((list) => list.includes(version)));
  return { ...caching(parts), supportedVersions, ...description(results), _meta: { [META.server]: IDENTITY } };
}

export function mergeLists(key: string, lists: Named<Fields[]>[]): Fields {
  const isNamed = key === "tools" || key === "prompts";
  const items = lists.flatMap(([server, pages]) =>
    pages
      .flatMap((page) => itemsIn(page[key]))
      .map((item) => (isNamed ? { ...item, name: server + JOINT + item.name } : item)),
  );
  return { ...caching(lists.flatMap(([, pages]) => pages)), [key]: items };
}
