import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { vi } from "vitest";
import { freePort } from "./postgres.ts";

const program = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "temporal"))
  .find(existsSync);

/** Where programs are required, a missing Temporal fails the tests instead. */
export const skipTemporal = !program && !process.env.CHAINBRAKE_REQUIRE_PROGRAMS;
if (skipTemporal) console.warn("Temporal (temporal) is not installed: skipping its tests.");

export type Temporal = Awaited<ReturnType<typeof startTemporal>>;

/** Resolves to the first truthy value that `look` gives. */
export const until = (look) => vi.waitUntil(look, { timeout: 100_000, interval: 50 });

/** A development server of its own, in memory, on a free loopback port. */
export async function startTemporal() {
  if (!program) throw new Error("Temporal (temporal) is not installed.");
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const server = spawn(program, ["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", String(port)], {
    env: { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: "1" },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  // It prints its address once the default namespace is ready.
  await Promise.race([once(server.stdout, "data"), exited]);
  if (server.exitCode !== null) throw new Error(`The Temporal server ended with code ${server.exitCode}.`);
  const connection = await Connection.connect({ address, connectTimeout: "60s" });
  return {
    address,
    client: new Client({ connection }),
    async stop() {
      await connection.close();
      server.kill("SIGKILL");
      await exited;
    },
  };
}
