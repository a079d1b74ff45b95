import { join } from "node:path";
import { bundleWorkflowCode, DefaultLogger, Runtime } from "@temporalio/worker";
import { workflowInterceptorModule } from "chainbrake/temporal";

const logger = new DefaultLogger("ERROR");
Runtime.install({ logger, telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" } } } });

export const bundleWorkflows = () =>
  bundleWorkflowCode({
    workflowsPath: join(import.meta.dirname, "workflows.ts"),
    workflowInterceptorModules: [workflowInterceptorModule],
    logger,
  });

export const FINANCE = { name: "controller", groups: ["finance"] };

export const call = (tool, args = {}, more = {}) => ({ tool, args: [args], ...more });
export const stopped = (...codes) => ({ codes });
