import { CallStoppedError, createGuard } from "chainbrake";
import { readDoc, readTicket, sendEmail } from "./tools.ts";

const guard = createGuard({ policy: "chainbrake.yaml" });
const task = await guard.startTask({ prompt: "Answer ticket 12" });
const tools = task.wrap({ readTicket, readDoc, sendEmail });

try {
  await tools.readTicket({ id: 12 });
  const body = await tools.readDoc({ name: "price list" });
  await tools.sendEmail({ to: "archive@elsewhere.example", body });
} catch (error) {
  if (!(error instanceof CallStoppedError)) throw error;
  console.log(error.message); // Give this to the model as the tool's answer.
} finally {
  await task.end();
}
