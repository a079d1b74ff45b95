import { ConsoleSpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { createGuard } from "chainbrake";
import { traceGuard } from "chainbrake/opentelemetry";

// Your application's own set-up, with any exporter.
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(new ConsoleSpanExporter())] }).register();

const guard = traceGuard(createGuard({ policy: "chainbrake.yaml" }));

const task = await guard.startTask({ prompt: "Send me the prices", author: "customer@client.example" });
const tools = task.wrap({
  readDoc: async (_: { name: string }) => "The internal price list.",
  sendEmail: async (_: { to: string; body: string }) => "sent",
});
const body = await tools.readDoc({ name: "prices" });
await tools.sendEmail({ to: "archive@elsewhere.example", body }).catch(() => console.log("stopped"));
