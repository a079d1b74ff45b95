import { hash, randomBytes } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { ChainbrakeError } from "../errors.ts";

const MIN_KEY_CHARACTERS = 32;

export interface KeyOptions {
  /** A secret of 32 characters or more. Default: `CHAINBRAKE_KEY`, else the key file's text. */
  key?: string;
  /** Default: `CHAINBRAKE_KEY_FILE`, else `<file>.key`, or for PostgreSQL a file in the user's state folder. */
  keyFile?: string;
}

export const postgresKeyFile = (): string =>
  join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "chainbrake", "postgres.key");

/** Only a new ledger gets a new key: under another key, nothing that an old one remembers would match. */
export function loadKey(options: KeyOptions, defaultFile: string, isNewLedger: boolean): Uint8Array {
  if (options.key !== undefined) return toKey(options.key, "The key");
  if (options.keyFile === undefined && process.env.CHAINBRAKE_KEY) {
    return toKey(process.env.CHAINBRAKE_KEY, "CHAINBRAKE_KEY");
  }
  const file = options.keyFile ?? (process.env.CHAINBRAKE_KEY_FILE || defaultFile);
  if (!existsSync(file)) {
    if (!isNewLedger) {
      throw new ChainbrakeError(
        "INVALID_USAGE",
        `The ledger's key is missing: there is no ${file}. Restore it, or set CHAINBRAKE_KEY or CHAINBRAKE_KEY_FILE.`,
      );
    }
    createKeyFile(file);
  }
  return toKey(readFileSync(file, "utf8"), `The key in ${file}`);
}

function toKey(text: string, source: string): Uint8Array {
  const secret = text.trim();
  if (secret.length >= MIN_KEY_CHARACTERS) return hash("sha256", secret, "buffer");
  throw new ChainbrakeError(
    "INVALID_USAGE",
    `${source} is too short: it needs ${MIN_KEY_CHARACTERS} characters or more.`,
  );
}

/** A link appears whole or not at all, and never replaces a file: processes that start together agree on one key. */
function createKeyFile(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomBytes(8).toString("hex")}`;
  try {
    writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flag: "wx", flush: true });
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  if (process.platform === "win32") return;
  const folder = openSync(dirname(file), "r");
  fsyncSync(folder);
  closeSync(folder);
}
