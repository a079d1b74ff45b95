import { type ReactNode, useId } from "react";

interface Props {
  title: string;
  verb: string;
  isDangerous?: boolean;
  onConfirm(): void;
  onClose(): void;
  children: ReactNode;
}

const open = (dialog: HTMLDialogElement | null): void => dialog?.showModal();

/** The browser's own modal, which keeps the focus inside and gives it back. */
export function Confirm({ title, verb, isDangerous, onConfirm, onClose, children }: Props) {
  const id = useId();
  return (
    <dialog ref={open} className="card stack" aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      <p>{children}</p>
      <form method="dialog" className="row end">
        <button type="submit" className="button">
          Cancel
        </button>
        <button type="submit" className={isDangerous ? "button danger" : "button primary"} onClick={onConfirm}>
          {verb}
        </button>
      </form>
    </dialog>
  );
}
