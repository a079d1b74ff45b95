import { memo, type ReactNode } from "react";
import { codesOf, reveal, spelledOut } from "../lib/reveal.ts";

/** Past this, an element for each piece would freeze the page. */
const MOST_PIECES = 1000;

function marked(text: string): ReactNode {
  const pieces = reveal(text);
  if (pieces.length > MOST_PIECES) return spelledOut(pieces);
  return pieces.map(({ text, kind }, index) =>
    kind === "plain" ? (
      text
    ) : (
      <mark key={index} className="odd" title={kind === "invisible" ? "Invisible" : "May imitate other letters"}>
        {kind === "look-alike" && text}
        <small>{codesOf(text)}</small>
      </mark>
    ),
  );
}

/** Every string from the ledger goes through here: an attacker may have written it. */
export const Text = memo(({ children, mono }: { children: string | undefined; mono?: boolean }) => (
  <bdi dir="ltr" className={mono ? "mono" : undefined}>
    {marked(children ?? "")}
  </bdi>
));
