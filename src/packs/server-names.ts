/** Hosts put a server's name before its tools' names, each in its own way. */

export interface QualifiedName {
  /** All that comes before the tool's own name, as written. */
  prefix: string;
  server: string;
  tool: string;
}

const QUALIFIED = /^((?:mcp__)?([^/*?[{]+?)(?:__|\/))(.+)$/s;

/** Reads `server/tool`, `mcp__server__tool` and `server__tool`. */
export function splitName(name: string): QualifiedName | undefined {
  const [, prefix, server, tool] = QUALIFIED.exec(name) ?? [];
  return prefix && server && tool && server !== "mcp" ? { prefix, server, tool } : undefined;
}

/** Hosts turn punctuation into underscores, so names that differ only there cannot be told apart. */
export const normaliseName = (name: string): string => name.replace(/[^A-Za-z\d]/g, "_");

/** Two of the servers that a host could not tell apart. */
export function collidingServers(servers: Iterable<string>): [string, string] | undefined {
  const seen = new Map<string, string>();
  for (const server of servers) {
    const earlier = seen.get(normaliseName(server)) ?? server;
    if (earlier !== server) return [earlier, server];
    seen.set(normaliseName(server), server);
  }
  return undefined;
}

/** Gives the ways in which a policy that holds these names and globs could spell a prefixed name. */
export function spellingsAmong(written: readonly string[]): (name: QualifiedName) => string[] {
  const byServer = Map.groupBy(
    written.flatMap((name) => splitName(name) ?? []),
    ({ server }) => normaliseName(server),
  );
  return ({ server, tool }) => {
    const known = byServer.get(normaliseName(server)) ?? [];
    const alike = known.filter((name) => name.tool !== tool && normaliseName(name.tool) === tool);
    return [...new Set([...known.map(({ prefix }) => prefix + tool), ...alike.map((name) => name.prefix + name.tool)])];
  };
}
