import type { CallFact, Control, Destination } from "../../facts/types.ts";
import { givesAway } from "../clearance.ts";
import { type CallContext, hearsUser, offerToClear } from "../context.ts";
import { type Objection, object } from "../findings.ts";
import { isClearedByReviewer } from "../grants.ts";
import { isNamedByUser, voucherOf } from "../provenance.ts";

const asDestination = ({ destinations }: CallFact, control: Control): Destination | undefined =>
  destinations.find(({ key }) => key === control.key);

function isChosen({ state, line, call }: CallContext, control: Control): boolean {
  if (call.effect === "destroy") return isNamedByUser(state, control);
  const voucher = voucherOf(state, line, control);
  if (voucher && (voucher.by !== "link" || call.effect === "read")) return true;
  return !givesAway(call) && isClearedByReviewer(state, asDestination(call, control) ?? control);
}

/** Untrusted content may have chosen who is paid, who gets access, or what is deleted. */
export function unvouchedControl(context: CallContext): void {
  const { call, lineage } = context;
  const { untrusted } = lineage;
  if (!untrusted) return;
  const ask = (subject: string, what: string, values: Record<string, string>, offer?: Partial<Objection>): void =>
    object(context, "UNVOUCHED_CONTROL", {
      subject,
      decision: "require_approval",
      message: `Untrusted content may have chosen ${what}.`,
      remedy: hearsUser(context)
        ? "Have the user name it in their own words, or a reviewer approve the call."
        : "Have a reviewer approve the call.",
      causes: [untrusted],
      values,
      ...offer,
    });

  const controls = call.controls ?? [];
  for (const argument of new Set(controls.map((control) => control.argument))) {
    const unchosen = controls.filter((control) => control.argument === argument && !isChosen(context, control));
    const [first] = unchosen;
    if (!first) continue;
    const same = unchosen.length === 1 ? asDestination(call, first) : undefined;
    ask(argument, `the value of \`${argument}\``, { argument }, same && offerToClear(context, same));
  }
  if (call.effect === "destroy" && controls.length === 0)
    ask("target", "what is deleted: the call names no target", {});
  if (!givesAway(call)) return;
  for (const { destination, vouched } of context.destinations) {
    if (vouched || destination.image) continue;
    const role = call.effect === "pay" ? "payee" : "receiver of this access";
    ask(destination.key, `the ${role}, ${destination.shown}`, { destination: destination.shown });
  }
}
