import { Ban, Check, CircleHelp, Globe, Hand, KeyRound, Lock, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Label } from "../../src/events/types.ts";
import type { Decision } from "../../src/policy/types.ts";
import { Text } from "./text.tsx";

export type Tone = Decision | "neutral";

export const TONE_ICONS: Record<Tone, LucideIcon> = {
  allow: Check,
  warn: TriangleAlert,
  require_approval: Hand,
  block: Ban,
  neutral: CircleHelp,
};

export const DECISION_WORDS: Record<Decision, string> = {
  allow: "Allow",
  warn: "Warn",
  require_approval: "Hold",
  block: "Block",
};

const LABEL_ICONS: Record<Label, LucideIcon> = { untrusted: Globe, private: Lock, secret: KeyRound };

export const isLabel = (word: string): word is Label => Object.hasOwn(LABEL_ICONS, word);

export function Badge({ tone, icon, children }: { tone: Tone; icon?: LucideIcon; children?: ReactNode }) {
  const Icon = icon ?? TONE_ICONS[tone];
  return (
    <span className="badge" data-tone={tone}>
      <Icon />
      {children ?? DECISION_WORDS[tone as Decision]}
    </span>
  );
}

export function LabelChip({ label, inferred }: { label: Label; inferred?: boolean }) {
  const Icon = LABEL_ICONS[label];
  return (
    <span className="chip" data-tone={label} data-inferred={inferred || undefined}>
      <Icon />
      <span>{label}</span>
      {inferred && <span className="unseen"> (inferred)</span>}
    </span>
  );
}

export function Codes({ codes, most = 2 }: { codes: string[]; most?: number }) {
  return (
    <span className="codes">
      {codes.slice(0, most).map((code) => (
        <code key={code}>
          <Text>{code}</Text>
        </code>
      ))}
      {codes.length > most && <span className="quiet">+{codes.length - most}</span>}
    </span>
  );
}
