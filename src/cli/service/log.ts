import { type Logger, pino, stdTimeFunctions } from "pino";

const MAX_UNREAD_BYTES = 4 * 1024 * 1024;
const LAST_READ_MS = 1000;

/** JSON lines on standard error. A reader that stalls or goes away costs lines, and holds up no decision. */
export function openLog(level: string): Logger {
  const { stderr } = process;
  stderr.on("error", () => {});
  const format = { timestamp: stdTimeFunctions.isoTime, formatters: { level: (level: string) => ({ level }) } };
  return pino(
    { ...format, level },
    { write: (line) => stderr.writableLength < MAX_UNREAD_BYTES && stderr.write(line) },
  );
}

/** Lines that nobody reads would keep the process alive. */
export function exitOnceLogged(): void {
  setTimeout(() => process.exit(), LAST_READ_MS).unref();
}
