/** What the caller is told. An answer is derived from the ledger entry, so a repeat gets the same one. */
import { withAdvice } from "../advisor/finding.ts";
import { stops } from "../engine/index.ts";
import type { Finding, Step } from "../engine/types.ts";
import { withFindings } from "../engine/with-findings.ts";
import type { Answer, Approval, RefusalCode } from "./backend-types.ts";
import type { EventEntry } from "./scene.ts";

const MAX_REASONS_SHOWN = 5;

const REMEDIES: Record<RefusalCode, string> = {
  SUSPENDED: "Stop, and tell the user. An admin can resume the work.",
  TASK_ENDED: "Further work needs a new task.",
  UNKNOWN_TASK: "The host must start a task first.",
  CALL_ID_REUSED: "Each call needs an id of its own.",
  APPROVAL_REJECTED: "Do not try it again.",
  TOO_MANY_APPROVALS: "Wait until a reviewer has answered some of them.",
};

export function refusal(code: RefusalCode, message: string): Finding {
  return { key: code, code, rule: code, decision: "block", message, remedy: REMEDIES[code], causes: [] };
}

export const emptyStep = (id: string, tool?: string): Step => ({
  id,
  tool,
  decision: "allow",
  codes: [],
  findings: [],
  lineage: [],
});

export function answerOf(task: string, entry: EventEntry): Answer {
  const { fact, approved, policy, advice } = entry;
  const step = withAdvice(entry.step ?? emptyStep("id" in fact ? fact.id : fact.type), advice);
  let answer: Answer = { task, policy, effect: fact.type === "call" ? fact.effect : undefined, ...step };
  if (advice) answer.advice = advice;
  if (approved) {
    const isLifted = ({ key, decision }: Finding): boolean =>
      decision === "require_approval" && approved.lifted.includes(key);
    const remaining = step.findings.filter((finding) => !isLifted(finding));
    answer = withFindings(answer, remaining);
    answer.approved = { id: approved.id, lifted: step.findings.filter(isLifted) };
  }
  if ((entry.monitored || entry.ran) && stops(answer.decision)) {
    answer.monitored = answer.decision;
    answer.decision = "warn";
  }
  return answer;
}

export type Subject = Approval["kind"] | "prompt";

function headline({ decision, tool }: Answer, subject: Subject): string {
  const outcome = decision === "block" ? "is blocked" : "needs approval";
  if (subject === "call") return `The call to ${tool} did not run: it ${outcome}.`;
  if (subject === "result") return `The call to ${tool} ran, but its result is withheld: it ${outcome}.`;
  return `The ${subject} ${outcome}.`;
}

/** Adds the guard's own refusal, the approval request and the message to an answer that stops. */
export function explain(answer: Answer, subject: Subject, refused?: Finding, request?: Approval): Answer {
  const told = refused ? withFindings(answer, [refused, ...answer.findings]) : answer;
  if (!stops(told.decision)) return told;
  const reasons = refused ? [refused] : told.findings.filter(({ decision }) => decision === told.decision);
  const lines = reasons.slice(0, MAX_REASONS_SHOWN).map(({ code, message, remedy }) => `${code}: ${message} ${remedy}`);
  if (request) {
    const { id, status, approvers, expiresAt, by, note } = request;
    told.approval = { id, status, approvers, expiresAt, by, note };
  }
  if (request?.status === "pending") {
    const next = subject === "result" ? "Do not repeat the call." : "Once it is approved, try again unchanged.";
    lines.push(`A person must answer approval request ${request.id}. ${next}`);
  }
  told.message = [headline(told, subject), ...lines].join("\n");
  return told;
}
