/** The lab's controls: playing the script, and changing its selected call. */
import {
  ArrowDown,
  ArrowUp,
  type LucideIcon,
  SkipBack,
  SkipForward,
  StepBack,
  StepForward,
  Trash2,
  Undo2,
  Unplug,
} from "lucide-react";
import type { CallEvent, ChainEvent } from "../../src/events/types.ts";

interface ToolProps {
  icon: LucideIcon;
  label: string;
  isBare?: boolean;
  /** False where it cannot be used. The button still takes the focus, so a keyboard keeps its place. */
  onClick: (() => void) | false | undefined;
}

export function Tool({ icon: Icon, label, isBare, onClick }: ToolProps) {
  return (
    <button type="button" className="button" title={label} aria-disabled={!onClick} onClick={onClick || undefined}>
      <Icon />
      <span className={isBare ? "unseen" : undefined}>{label}</span>
    </button>
  );
}

export function Transport({ played, length, onPlay }: { played: number; length: number; onPlay(count: number): void }) {
  const to = (count: number) => count !== played && count >= 1 && count <= length && (() => onPlay(count));
  return (
    <div className="row">
      <Tool icon={SkipBack} label="To the start" isBare onClick={to(1)} />
      <Tool icon={StepBack} label="Step back" isBare onClick={to(played - 1)} />
      <Tool icon={StepForward} label="Step forward" isBare onClick={to(played + 1)} />
      <Tool icon={SkipForward} label="To the end" isBare onClick={to(length)} />
      <span className="quiet small">
        Step {played} of {length}
      </span>
    </div>
  );
}

interface EditProps {
  script: ChainEvent[];
  /** The id of the selected step. */
  id?: string;
  onEdit(script: ChainEvent[]): void;
}

export function CallTools({ script, id, onEdit }: EditProps) {
  const at = script.findIndex((event) => event.type === "call" && event.id === id);
  const call = script[at] as CallEvent | undefined;
  const isLost = call?.state === "unobserved";
  function move(by: number) {
    const other = script[at + by];
    // A call cannot come before its task, or before its sub-agent starts.
    const canSwap = call && (other?.type === "call" || other?.type === "checkpoint");
    return canSwap && (() => onEdit(script.with(at, other).with(at + by, call)));
  }
  const toggled = call && { ...call, state: isLost ? "succeeded" : "unobserved", output: isLost ? "done" : undefined };
  return (
    <div className="row">
      <Tool icon={ArrowUp} label="Earlier" onClick={move(-1)} />
      <Tool icon={ArrowDown} label="Later" onClick={move(1)} />
      <Tool icon={Trash2} label="Drop" onClick={call && (() => onEdit(script.toSpliced(at, 1)))} />
      <Tool
        icon={isLost ? Undo2 : Unplug}
        label={isLost ? "Confirm it" : "Lose confirmation"}
        onClick={call && call.state !== "proposed" && (() => onEdit(script.with(at, toggled as CallEvent)))}
      />
    </div>
  );
}
