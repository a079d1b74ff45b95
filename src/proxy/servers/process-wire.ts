/** A server that runs as a child process. */
import { setTimeout as sleep } from "node:timers/promises";
import { getSystemErrorMessage } from "node:util";
import { spawn } from "cross-spawn";
import { readLines, writeLine } from "../protocol/lines.ts";
import { BEHIND_PROXY, type ProcessSpec, type Wire, type WireEvents } from "./wire.ts";

/** A host gives the proxy two seconds to end before it signals. */
const GRACE_MS = 700;

export function processWire({ command, args, env, cwd }: ProcessSpec, events: WireEvents): Wire {
  // The ledger's key may be in the environment, and some servers show theirs to the model.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("CHAINBRAKE_"));
  const child = spawn(command, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env, [BEHIND_PROXY]: "1" },
    stdio: ["pipe", "pipe", "inherit"],
    windowsHide: true,
  });
  const gone = new Promise<true>((resolve) => {
    child.on("error", ({ errno, message }: NodeJS.ErrnoException) => {
      events.end(`cannot be started: ${errno ? getSystemErrorMessage(errno) : message}`);
    });
    child.on("close", (code, signal) => {
      events.end(signal ? `was ended by ${signal}` : `exited with code ${code}`);
      resolve(true);
    });
  });
  // A process that the server started may keep its output open.
  child.on("exit", () => setTimeout(() => child.stdout.destroy(), GRACE_MS).unref());
  // A broken pipe is reported when the process has gone.
  child.stdin.on("error", () => {});
  readLines(child.stdout, events.receive);

  return {
    send: (message) => writeLine(child.stdin, message),
    async close() {
      child.stdin.end();
      for (const signal of ["SIGTERM", "SIGKILL"] as const) {
        if (await Promise.race([gone, sleep(GRACE_MS, false, { ref: false })])) return;
        child.kill(signal);
      }
      await gone;
    },
  };
}
