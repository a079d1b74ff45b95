/** Faults in a policy's `include`, and in the server names that it uses. */
import { type Inclusion, PACK_NAMES, PACKS } from "../packs/index.ts";
import { collidingServers, splitName } from "../packs/server-names.ts";
import { type Place, type Placed, unknown } from "./place.ts";

export function checkInclusion(entry: Omit<Inclusion, "pack"> & { pack: string }, place: Place): Placed<Inclusion>[] {
  const pack = PACK_NAMES.find((name) => name === entry.pack);
  const { server } = entry;
  if (!pack) place.fault(unknown("pack", entry.pack, PACK_NAMES));
  else if (server && !PACKS[pack].server) place.fault(`"${pack}" labels built-in tools, so it takes no "server"`);
  else if (server && splitName(`${server}/tool`)?.server !== server) {
    place.fault(`the server name "${server}" cannot hold "/", "__" or a wildcard`);
  }
  return pack ? [{ value: { ...entry, pack }, place }] : [];
}

export function checkServerNames(
  tools: ReadonlyMap<string, Placed<unknown>>,
  include: readonly Placed<Inclusion>[],
): void {
  const places = new Map<string, Place>();
  for (const { value, place } of include) if (value.server) places.set(value.server, place);
  for (const [name, { place }] of tools) {
    const server = splitName(name)?.server;
    if (server) places.set(server, place);
  }
  const [first, second = ""] = collidingServers(places.keys()) ?? [];
  places
    .get(second)
    ?.fault(`a host cannot tell the servers "${first}" and "${second}" apart; rename one, or use one spelling`);
}
