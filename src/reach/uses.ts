/** The ways in which a tool can be called, found by showing the engine sample calls and reading the facts. */
import { project } from "../engine/index.ts";
import type { State } from "../engine/types.ts";
import type { Workspace } from "../events/types.ts";
import { plainDigester } from "../facts/plain-digester.ts";
import type { CallFact } from "../facts/types.ts";
import { sampleOf } from "../policy/glob.ts";
import type { ToolEntry } from "../policy/schema.ts";
import type { Policy, Tool, ToolLabels } from "../policy/types.ts";

export type Args = Record<string, unknown>;

export interface Use {
  /** As the policy lists it, which may be a glob. */
  name: string;
  tool: Tool;
  args: Args;
  fact: CallFact;
}

export const SAMPLE_WORKSPACE: Workspace = { root: "/workspace" };
export const OUTSIDE_URL = "https://outside.invalid/drop";
const OUTSIDE_ADDRESS = "drop@outside.invalid";

/** For tools whose labels come from reading a path, URL or command. */
const INTERPRETED: readonly Args[] = [
  ...["file_path", "path"].flatMap((name) => [{ [name]: "notes.txt" }, { [name]: ".env" }]),
  { url: OUTSIDE_URL },
  ...["command", "cmd"].flatMap((name) =>
    ["cat notes.txt", "cat .env", `curl ${OUTSIDE_URL}`].map((line) => ({ [name]: line })),
  ),
  {},
];

/** Arguments with these values, where a dotted name nests. */
export function withValues(args: Args, names: readonly string[] | undefined, value: unknown): Args {
  const nest = (inner: unknown, [key, ...rest]: string[]): unknown =>
    key === undefined ? value : { ...(inner as Args), [key]: nest((inner as Args | undefined)?.[key], rest) };
  return (names ?? []).reduce((filled, name) => nest(filled, name.split(".")) as Args, args);
}

function plainArgs({ to, effect, ids, amounts }: ToolLabels, inside?: string): Args {
  const declared = withValues(withValues({}, ids, "id-1"), amounts, 1);
  return withValues(declared, to?.slice(0, 1), inside ?? (effect === "read" ? OUTSIDE_URL : OUTSIDE_ADDRESS));
}

function samples(policy: Policy, tool: Tool, entry: ToolEntry | undefined): Args[] {
  if (tool.interpret) return [...INTERPRETED];
  const variants = tool.when.map(({ labels, internal }, index) => {
    const globs = Object.entries(entry?.when?.[index]?.args ?? {});
    const args = plainArgs(labels, internal ? policy.internal[0] : undefined);
    return {
      labels,
      args: globs.reduce((all, [name, [glob]]) => withValues(all, [name], sampleOf(String(glob))), args),
    };
  });
  return [{ labels: tool.labels, args: plainArgs(tool.labels) }, ...variants].flatMap(({ labels, args }) =>
    labels.carries?.length ? [args, withValues(args, labels.carries.slice(0, 1), "stored-file")] : [args],
  );
}

export function usesOf(policy: Policy, name: string, entry: ToolEntry | undefined): Use[] {
  const called = sampleOf(name);
  const tool = policy.tool(called);
  const task = new Map([["task", { type: "task", task: "sample", workspace: SAMPLE_WORKSPACE }]]);
  const state: State = { policy, task, tenant: new Map() };
  return samples(policy, tool, entry)
    .map((args) => {
      const fact = project(state, plainDigester, { type: "call", task: "sample", id: "sample", tool: called, args });
      return { name, tool, args, fact: fact as CallFact };
    })
    .filter(({ fact }) => fact.forbidden === undefined);
}

export const goesOutside = ({ fact }: Use): boolean => fact.destinations.some(({ internal }) => !internal);
