import { CallStoppedError, createGuard } from "chainbrake";
import { pay } from "./tools.ts";

const guard = createGuard({ policy: "chainbrake.yaml" });
const task = await guard.startTask({ agent: "billing" });
const tools = task.wrap({ pay });

for (const payee of ["acct-1", "acct-2", "acct-3", "acct-4"]) {
  try {
    console.log(await tools.pay({ payee, amount: 400 }));
  } catch (error) {
    if (!(error instanceof CallStoppedError) || !error.approvalId) throw error;
    // A person does this, in the console or at the command line.
    const by = { name: "controller", groups: ["finance"] };
    await guard.approvals.approve(error.approvalId, { by, further: { amount: 600 } });
    console.log(await error.retry());
  }
}
await task.end();
