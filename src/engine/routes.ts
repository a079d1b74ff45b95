/** A way out, such as a git remote, is internal only as it was when the task began. */
import type { CallFact, Destination } from "../facts/types.ts";
import type { State } from "./types.ts";

const REROUTED: Destination = {
  key: "?rerouted",
  kind: "unparsed",
  shown: "a remote, registry, script or page that this task pointed elsewhere",
};

const isRerouted = (state: State, routes: readonly string[] = []): boolean =>
  routes.some((route) => state.task.get(`rerouted:${route}`));

/** Even an attempt counts, since a host does not always say whether a questioned call ran. */
export function noteReroutes(state: State, { reroutes = [], copiesRoutes }: CallFact): void {
  const note = (route: string) => state.task.set(`rerouted:${route}`, 1);
  reroutes.forEach(note);
  if (isRerouted(state, copiesRoutes?.from)) copiesRoutes?.to.forEach(note);
}

export function followRoutes(state: State, call: CallFact): CallFact {
  if (!isRerouted(state, call.routes)) return call;
  return { ...call, destinations: [...call.destinations, REROUTED] };
}
