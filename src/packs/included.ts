/** The tools that a policy's `include` brings in. */
import type { Tool } from "../policy/types.ts";
import { interpretCall, type Setting } from "./activity.ts";
import { type Inclusion, PACKS } from "./index.ts";
import type { PackTool } from "./types.ts";

/** By the names that rules and limits use: `server/tool` where a server is given. The first pack to name a tool wins. */
export function includedTools(include: readonly Inclusion[] = []): Map<string, PackTool> {
  const entries = include
    .toReversed()
    .flatMap(({ pack, server }) =>
      Object.entries(PACKS[pack].tools).map(([name, tool]): [string, PackTool] => [
        server ? `${server}/${name}` : name,
        tool,
      ]),
    );
  return new Map(entries);
}

export function settingOf(policy: Omit<Setting, "localPrograms">, include: readonly Inclusion[] = []): Setting {
  return {
    internal: policy.internal,
    safeToFetch: [...policy.safeToFetch, ...new Set(include.flatMap(({ pack }) => PACKS[pack].safeToFetch ?? []))],
    localPrograms: include.flatMap(({ localPrograms }) => localPrograms ?? []),
  };
}

export function compilePackTool(
  { labels, describe }: PackTool,
  setting: Setting,
): Pick<Tool, "labels" | "when" | "interpret"> {
  return {
    labels,
    when: [],
    interpret: describe && ((...call) => interpretCall(describe, setting, ...call)),
  };
}
