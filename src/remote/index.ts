import { guardOver } from "../guard/guard.ts";
import type { Guard } from "../guard/types.ts";
import { remoteBackend } from "./backend.ts";
import type { RemoteOptions } from "./connection.ts";

export { type RemoteBackend, remoteBackend } from "./backend.ts";
export type { RemoteOptions } from "./connection.ts";

/**
 * The guard's API over a running `chainbrake serve`. It rejects if the service is away or refuses the token.
 *
 * @example
 * const guard = await connectGuard({ url: "http://127.0.0.1:8470", token });
 * const task = await guard.startTask({ prompt: "Answer ticket 12" });
 */
export async function connectGuard(options: RemoteOptions): Promise<Guard> {
  const backend = remoteBackend(options);
  return guardOver(backend, await backend.tenant());
}
