import type { Advice } from "../../advisor/types.ts";
import { ChainbrakeError } from "../../errors.ts";
import { describeEntry } from "../../evidence/describe.ts";
import { readTrail, summaryOf, type TrailFilter } from "../../evidence/trail.ts";
import type { EventEntry } from "../../guard/scene.ts";
import { withLedger } from "../../ledger/open-store.ts";
import type { LedgerRecord } from "../../ledger/types.ts";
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
    let shown = 0;
    for await (const page of readTrail(ledger, wanted, last === undefined ? undefined : Number(last))) {
      shown += page.length;
      await print(page.map((record) => `${json ? JSON.stringify(record) : lineOf(record)}\n`).join(""));
    }
    if (shown === 0 && !json) await print("No record matches.\n");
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
  const text = safeText(
    [describeEntry(entry), ...(entry.kind === "event" ? decisionWords(entry) : [])].filter(Boolean).join(" "),
  );
  const { decision } = summaryOf(entry);
  const place = safeText(`${new Date(at).toISOString()}  ${tenant}#${seq}  ${task || "-"}`);
  return `${dim(place)}  ${decision && decision !== "allow" ? DECISION_STYLE[decision](text) : text}`;
}

function decisionWords({ step, refused, advice, approved, monitored, ran }: EventEntry): Words {
  if (!step) return [];
  return [
    "->",
    refused ? `block ${refused}` : step.decision,
    ...step.codes,
    advice && adviceText(advice),
    approved && `(lifted by ${approved.id})`,
    monitored && "(only monitored)",
    ran && "(had already run)",
  ];
}

function adviceText(advice: Advice): string {
  const said = advice.outcome === "concern" ? advice.reasons.join(" ") : advice.outcome.replace("_", " ");
  return `(probabilistic, ${advice.model}, prompt ${advice.promptVersion}: ${said} -> ${advice.decision})`;
}
