import { basename } from "node:path";
import { clipped } from "./text.ts";

/** Input that is done sooner shows no progress. */
const QUIET_MS = 700;
const REDRAW_MS = 150;

/** One line on a terminal's standard error. In a pipe it writes nothing. */
export class Progress {
  #nextDraw = performance.now() + QUIET_MS;
  #drawn = false;

  show(file: string, fileNumber: number, files: number, share: number): void {
    if (!process.stderr.isTTY || performance.now() < this.#nextDraw) return;
    this.#nextDraw = performance.now() + REDRAW_MS;
    const percent = Number.isFinite(share) ? ` ${Math.floor(100 * Math.min(share, 1))}%` : "";
    const line = `Reading${percent} ${files > 1 ? `file ${fileNumber} of ${files}: ` : ""}${basename(file)}`;
    this.clear();
    process.stderr.write(clipped(line, (process.stderr.columns || 80) - 1));
    this.#drawn = true;
  }

  clear(): void {
    if (!this.#drawn) return;
    process.stderr.cursorTo(0);
    process.stderr.clearLine(0);
    this.#drawn = false;
  }
}
