import type { Advice } from "../../advisor/types.ts";
import { ChainbrakeError } from "../../errors.ts";
import { readTrail, summaryOf, type TrailFilter } from "../../evidence/trail.ts";
import type { EventEntry } from "../../guard/scene.ts";
import { withLedger } from "../../ledger/open-store.ts";
import type { Entry, LedgerRecord } from "../../ledger/types.ts";
import { parseDuration } from "../../policy/duration.ts";
import { DECISION_STYLE } from "../render/text.ts";
import { dim, print, safeText } from "../terminal.ts";

export interface LogFlags extends Omit<TrailFilter, "since"> {
  db: string;
  since?: string;
  last?: string;
  json?: true;
}

type Words = (string | false | undefined)[];

export async function log({ db, since, last, json, ...filter }: LogFlags): Promise<void> {
  if (last !== undefined && !/^[1-9]\d*$/.test(last))
    throw new ChainbrakeError("INVALID_USAGE", "--last takes a whole number from 1.");
  const wanted = { ...filter, since: since === undefined ? undefined : timeOf(since) };
  await withLedger(db, {}, async (ledger) => {
    for await (const page of readTrail(ledger, wanted, last === undefined ? undefined : Number(last))) {
      await print(page.map((record) => `${json ? JSON.stringify(record) : lineOf(record)}\n`).join(""));
    }
  });
}

function timeOf(since: string): number {
  const age = parseDuration(since);
  if (age !== undefined) return Date.now() - age;
  if (/^\d{4}-\d\d-\d\d/.test(since) && !Number.isNaN(Date.parse(since))) return Date.parse(since);
  throw new ChainbrakeError(
    "INVALID_USAGE",
    "--since takes a duration such as 24h, or a time such as 2027-01-04T10:00:00Z.",
  );
}

function lineOf({ tenant, seq, task, at, entry }: LedgerRecord): string {
  const text = safeText(wordsOf(entry).filter(Boolean).join(" "));
  const { decision } = summaryOf(entry);
  const place = safeText(`${new Date(at).toISOString()}  ${tenant}#${seq}  ${task || "-"}`);
  return `${dim(place)}  ${decision && decision !== "allow" ? DECISION_STYLE[decision](text) : text}`;
}

function wordsOf(entry: Entry): Words {
  switch (entry.kind) {
    case "event":
      return [...factWords(entry), ...decisionWords(entry), entry.by && `by ${entry.by}`];
    case "approval":
      return [
        "approval",
        entry.id,
        `for ${entry.step}`,
        entry.status,
        entry.by && `by ${entry.by}`,
        entry.note && `(${entry.note})`,
      ];
    case "refusal":
      return ["refused", entry.step, entry.tool, entry.code];
    case "suspension":
      return [
        entry.target,
        entry.name,
        entry.suspended ? "suspended" : "resumed",
        `by ${entry.by}`,
        entry.reason && `(${entry.reason})`,
      ];
    case "token":
      return [entry.role, "token", entry.id, `of ${entry.name}`, entry.revoked ? "revoked" : "created"];
    case "end":
      return ["task ended"];
  }
}

function factWords({ fact }: EventEntry): Words {
  switch (fact.type) {
    case "task":
      return ["task started", fact.agent && `by ${fact.agent}`, fact.principal && `for ${fact.principal}`];
    case "prompt":
      return ["prompt", fact.foreign && "with an outsider's words"];
    case "delegate":
      return ["delegate", fact.parent, "to", fact.run];
    case "call": {
      const amounts = Object.entries(fact.amounts ?? {}).map(([name, amount]) => `${name}=${amount}`);
      const to = fact.destinations.map(({ shown }) => shown).join(", ");
      return ["call", fact.id, fact.tool, ...amounts, to && `to ${to}`];
    }
    case "result":
      return [
        "result",
        fact.id,
        fact.state,
        fact.withheld && "withheld",
        fact.labels.length > 0 && `[${fact.labels.join(", ")}]`,
      ];
    case "checkpoint":
      return ["checkpoint", fact.id];
    case "grant":
      return [
        "grant",
        fact.destination && "of a destination",
        fact.further && `of ${fact.further.amount} more under ${fact.further.rule}`,
      ];
  }
}

function adviceText(advice: Advice): string {
  const said = advice.outcome === "concern" ? advice.reasons.join(" ") : advice.outcome.replace("_", " ");
  return `(probabilistic, ${advice.model}, prompt ${advice.promptVersion}: ${said} -> ${advice.decision})`;
}

function decisionWords({ step, advice, approved, monitored, ran }: EventEntry): Words {
  if (!step) return [];
  return [
    "->",
    step.decision,
    ...step.codes,
    advice && adviceText(advice),
    approved && `(lifted by ${approved.id})`,
    monitored && "(only monitored)",
    ran && "(had already run)",
  ];
}
