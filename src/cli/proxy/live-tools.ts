import { type ToolSketch, toolsOfDefinitions } from "../../drafting/tools.ts";
import { listTools } from "../../proxy/list-tools.ts";
import { type ServerFlags, serversOf } from "./servers.ts";

/** The tools of running servers, under the names that the proxy judges them by. */
export async function liveTools(command: string[], flags: ServerFlags): Promise<ToolSketch[]> {
  const lists = serversOf(command, flags).map(async (spec) => {
    const { title, tools } = await listTools(spec);
    const prefix = spec.name === undefined ? "" : `${spec.name}/`;
    return toolsOfDefinitions(tools).map((tool) => ({ ...tool, name: prefix + tool.name, serverTitle: title }));
  });
  return (await Promise.all(lists)).flat();
}
