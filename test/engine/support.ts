import { randomBytes } from "node:crypto";
import { expect } from "vitest";
import { keyedDigester } from "../../src/ledger/keyed-digester.ts";
import { judgeAll } from "../support/chain.ts";

const keyed = keyedDigester(randomBytes(32));

export function judging(policy) {
  /** The last step, which must be the same whether or not facts are hidden. */
  function last(...events) {
    const [plain, hidden] = [undefined, keyed].map(
      (digester) => judgeAll(policy, events.flat(), digester)[events.at(-1).id],
    );
    expect([hidden.decision, hidden.codes]).toEqual([plain.decision, plain.codes]);
    return plain;
  }
  /** Its decision, with the codes that made it. */
  function outcome(...events) {
    const { decision, findings } = last(...events);
    const decisive = findings.filter((finding) => finding.decision === decision);
    return [decision, ...new Set(decisive.map(({ code }) => code))].join(" ");
  }
  return { last, outcome };
}
