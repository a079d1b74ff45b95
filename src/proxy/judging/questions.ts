/** Puts a held call to the person at the client, by elicitation. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { safeLines, safeText } from "../../cli/terminal.ts";
import { ChainbrakeError } from "../../errors.ts";
import { type Fields, field, isFields } from "../../facts/fields.ts";
import type { Answer, Approval, Guard } from "../../guard/types.ts";
import type { Call } from "../protocol/messages.ts";
import type { Exchange } from "../protocol/types.ts";
import { Recent } from "./recent.ts";

const KEY = "chainbrake_approval";
const STATE = "chainbrake:";
/** Clients give up on a call after 60 seconds, so it is refused before that. The question stays open. */
const PATIENCE_MS = 50_000;
/** Nobody can check more than this in a dialog, and a part must not pass for the whole. */
const MAX_SHOWN_CHARACTERS = 20_000;
/** Some clients accept a form without fields unasked. */
const FORM = {
  type: "object",
  properties: { approve: { type: "boolean", title: "Approve", description: "Let this go ahead, once" } },
  required: ["approve"],
};

export interface Retried extends Call {
  /** The approval request that the client has just been asked about. */
  asked?: string;
}

export function takesForms(capabilities: unknown): boolean {
  const elicitation = field(capabilities, "elicitation");
  return isFields(elicitation) && ("form" in elicitation || !("url" in elicitation));
}

function questionOf({ kind, tool, findings, args, output }: Approval): Call | undefined {
  const payload = JSON.stringify(kind === "call" ? args : output, null, 2) ?? "";
  if (payload.length > MAX_SHOWN_CHARACTERS) return undefined;
  const lines = [
    `chainbrake is holding ${kind === "call" ? "a call to" : "the result of"} ${tool}.`,
    ...findings.map(({ code, message }) => `${code}: ${message}`),
  ];
  const message = `${lines.map(safeText).join("\n")}\n\n${safeLines(payload)}`;
  return { method: "elicitation/create", params: { message, requestedSchema: FORM } };
}

export class Questions {
  readonly #approvals: Guard["approvals"];
  readonly #person: string;
  /** By `requestState`, which is random and used once. `round` is what the client had sent for the server. */
  readonly #asked = new Recent<{ approval: string; round: Fields }>();

  constructor(approvals: Guard["approvals"], person: string) {
    this.#approvals = approvals;
    this.#person = person;
  }

  /** Nothing where the request is not this person's to answer: a client cannot show that they are in a group. */
  async about({ approval }: Answer): Promise<Call | undefined> {
    if (approval?.status !== "pending" || approval.approvers.length > 0) return undefined;
    return questionOf(await this.#approvals.get(approval.id));
  }

  /** Asks within the call, and returns whether an answer came in time. */
  async ask(approval: string, question: Call, exchange: Exchange): Promise<boolean> {
    const { signal } = exchange;
    const answered = exchange.ask(question, signal).then(async (reply) => {
      if (signal.aborted) await this.#approvals.cancel(approval);
      return !signal.aborted && "result" in reply && this.#review(approval, reply.result);
    });
    return Promise.race([answered, sleep(PATIENCE_MS, false, { ref: false })]);
  }

  /** The result that asks a client without a session. It answers by sending the request again. */
  inputRequired(approval: string, question: Call, { inputResponses, requestState }: Fields = {}): Fields {
    const state = STATE + randomUUID();
    this.#asked.set(state, { approval, round: { inputResponses, requestState } });
    return { resultType: "input_required", inputRequests: { [KEY]: question }, requestState: state };
  }

  isAnswer = ({ params }: Call): boolean =>
    typeof params?.requestState === "string" && params.requestState.startsWith(STATE);

  /** Records the answer that a request carries, and returns the request as it was first sent. */
  async takeAnswer({ method, params = {} }: Call): Promise<Retried> {
    const { requestState, inputResponses, ...rest } = params;
    const asked = this.#asked.take(requestState as string);
    if (asked) await this.#review(asked.approval, field(inputResponses, KEY));
    return { method, params: { ...rest, ...asked?.round }, asked: asked?.approval };
  }

  /** A dismissed question leaves the request pending. */
  async #review(id: string, answer: unknown): Promise<boolean> {
    const action = field(answer, "action");
    const approves = action === "accept" ? field(answer, "content.approve") : action === "decline" ? false : undefined;
    if (typeof approves !== "boolean") return false;
    try {
      await this.#approvals[approves ? "approve" : "reject"](id, { by: { name: this.#person } });
    } catch (error) {
      // It has expired, or was answered elsewhere. Judging the call again finds out which.
      if (!(error instanceof ChainbrakeError && error.code === "CONFLICT")) throw error;
    }
    return true;
  }
}
