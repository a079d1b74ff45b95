/** Finds the packs that already label some of the tools, which then need no guess. */
import { type Inclusion, PACK_NAMES, PACKS, type PackName } from "../packs/index.ts";
import { splitName } from "../packs/server-names.ts";
import { ownName, type ToolSketch } from "./tools.ts";

/** Fewer names in common could be chance. */
const TELLING_TOOLS = 3;

const labels = (pack: PackName, tool: ToolSketch): boolean => Object.hasOwn(PACKS[pack].tools, ownName(tool));

/** A name such as `query` says little, so then the server's name must agree too. */
function packOfServer(tools: ToolSketch[], names: string): PackName | undefined {
  return PACK_NAMES.find((pack) => {
    const { server } = PACKS[pack];
    const known = tools.filter((tool) => labels(pack, tool)).length;
    return server && known > tools.length / 2 && (known >= TELLING_TOOLS || names.toLowerCase().includes(server));
  });
}

export function findPacks(tools: ToolSketch[]): { include: Inclusion[]; rest: ToolSketch[] } {
  const include: Inclusion[] = [];
  const covered = new Set<string>();
  const bySource = Map.groupBy(tools, ({ name, host, serverTitle }) =>
    JSON.stringify([splitName(name)?.server, host, serverTitle]),
  );
  for (const group of bySource.values()) {
    const { name, host, serverTitle } = group[0] as ToolSketch;
    const server = splitName(name)?.server;
    // An agent's own `read_file` need not take the arguments of the server's.
    const isServer = server !== undefined || serverTitle !== undefined;
    const pack = isServer ? packOfServer(group, `${server} ${serverTitle}`) : host;
    if (!pack) continue;
    if (!include.some((known) => known.pack === pack && known.server === server)) include.push({ pack, server });
    for (const tool of group) if (labels(pack, tool)) covered.add(tool.name);
  }
  return { include, rest: tools.filter(({ name }) => !covered.has(name)) };
}
