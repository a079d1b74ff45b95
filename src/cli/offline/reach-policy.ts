import { readPolicy } from "../../files/read-policy.ts";
import type { PolicyDocument } from "../../policy/document.ts";
import { reach, type UnusedRights } from "../../reach/index.ts";
import { Usage } from "../../reach/usage.ts";
import { policyPaths } from "../options.ts";
import { renderReach } from "../render/reach.ts";
import { print } from "../terminal.ts";
import { streamTraces } from "./read-inputs.ts";

export interface ReachOptions {
  policy?: string[];
  agent?: string;
  json?: boolean;
  strict?: boolean;
}

async function unusedIn(traces: string[], document: PolicyDocument, agent?: string): Promise<UnusedRights[]> {
  const usage = new Usage(document);
  await streamTraces(
    traces,
    (_, items) => {
      for (const item of items) {
        if (item.kind === "event") usage.note(JSON.stringify([item.tenant, item.event.task]), item.event);
        else usage.end(JSON.stringify([item.tenant, item.task]));
      }
      return "";
    },
    agent,
  );
  return usage.unused();
}

export async function reachPolicy(traces: string[], options: ReachOptions): Promise<void> {
  const document = readPolicy(policyPaths(options.policy));
  const found = reach(document);
  const unused = traces.length > 0 ? await unusedIn(traces, document, options.agent) : undefined;
  if (found.capabilities.some(({ covered }) => options.strict || !covered)) process.exitCode = 1;
  await print(options.json ? `${JSON.stringify({ ...found, unused })}\n` : renderReach(found, unused));
}
