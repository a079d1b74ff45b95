/** A way out, such as a git remote, is internal only as it was when the task began. */
import type { CallFact, Destination } from "../facts/types.ts";
import type { State } from "./types.ts";

const REROUTED: Destination = {
  key: "?rerouted",
  kind: "unparsed",
  shown: "a remote, registry, script or page that this task pointed elsewhere",
};

/** Even an attempt counts, since a host does not always say whether a questioned call ran. */
export function noteReroutes(state: State, { reroutes }: CallFact): void {
  for (const route of reroutes ?? []) state.task.set(`rerouted:${route}`, 1);
}

export function followRoutes(state: State, call: CallFact): CallFact {
  if (!call.routes?.some((route) => state.task.get(`rerouted:${route}`))) return call;
  return { ...call, destinations: [...call.destinations, REROUTED] };
}
