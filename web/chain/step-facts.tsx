import type { Step } from "../../src/engine/types.ts";
import { amount } from "../lib/format.ts";
import { Text } from "../ui/text.tsx";
import type { Mention } from "./findings.tsx";
import { STANDING_WORDS } from "./wording.ts";

function Total({ rule, used, max }: NonNullable<Step["totals"]>[number]) {
  const scale = Math.max(Number(used), Number(max)) || 1;
  const share = (value: string): string => `${(100 * Number(value)) / scale}%`;
  const isOver = Number(used) > Number(max);
  return (
    <li className="total" data-tone={isOver ? "block" : "neutral"}>
      <Text>{rule}</Text>
      <span>
        <strong>{amount(used)}</strong> of {amount(max)}
      </span>
      <div className="meter">
        <div style={{ width: share(isOver ? max : used) }} />
        {isOver && <div className="over" />}
      </div>
    </li>
  );
}

/** Where each destination came from, and the running totals. */
export function StepFacts({ step: { destinations = [], totals = [] }, mention }: { step: Step; mention: Mention }) {
  return (
    <>
      {destinations.length > 0 && (
        <section>
          <h3>Who chose the destination</h3>
          <ul className="list">
            {Array.from(new Map(destinations.map((one) => [`${one.shown} ${one.standing}`, one])), ([key, one]) => (
              <li key={key}>
                <Text mono>{one.shown}</Text>
                <p className="quiet">
                  {STANDING_WORDS[one.standing]} {one.from !== undefined && <>in {mention({ step: one.from })}</>}
                </p>
              </li>
            ))}
          </ul>
        </section>
      )}
      {totals.length > 0 && (
        <section>
          <h3>Running totals, with this call</h3>
          <ul className="list">
            {totals.map((total) => (
              <Total key={total.rule} {...total} />
            ))}
          </ul>
        </section>
      )}
    </>
  );
}
