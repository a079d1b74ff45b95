/** A process that pays through a guard, and prints each answer as soon as it has it. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createGuard, openStore } from "../../dist/index.js";

const { policy, location, payments, amount, firstAccount, perAccount, parallel, toolMs, timeoutMs } = JSON.parse(
  process.argv[2],
);
const tell = (message) => writeSync(1, `${JSON.stringify(message)}\n`);
const guard = createGuard({ policy, store: await openStore(location, { timeoutMs }) });
const task = await guard.startTask();
tell({ ready: true });
await once(process.stdin, "data");

let next = 0;
async function pay() {
  while (next < payments) {
    const account = `account-${firstAccount + Math.floor(next++ / perAccount)}`;
    const id = randomUUID();
    try {
      const leave = await task.authorize({ id, tool: "pay", args: { account, amount, reference: id } });
      tell({ id, allowed: leave.allowed });
      if (!leave.allowed) continue;
      await sleep(toolMs);
      await leave.succeed("paid");
    } catch (error) {
      tell({ error: error.code ?? error.message });
      await sleep(10);
    }
  }
}
await Promise.all(Array.from({ length: parallel }, pay));
tell({ done: true });
// It ends when it is killed, or when its parent goes.
await once(process.stdin, "end");
