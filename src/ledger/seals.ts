/** Everything that the ledger's key protects. Each use has a key of its own, derived from it. */
import { createCipheriv, createDecipheriv, createHmac, hash, randomBytes } from "node:crypto";
import type { Head, StoredRow } from "./database.ts";

const SEAL_CHARACTERS = 43;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** Rows that hold a call's raw arguments. Encrypted, since no database truly erases what is deleted. */
const HELD = "@held:";

/** The guard's rows (tokens, approvals, suspensions) cannot be derived from records, so each carries a seal. */
export const isGuardKey = (key: string): boolean => key.startsWith("@");

export class Seals {
  readonly #key: Uint8Array;
  readonly #prefix: string;
  /** A writer mostly finds the head that it sealed last, and need not hash it again. */
  #lastHead = { text: "", seal: "" };

  constructor(key: Uint8Array) {
    this.#key = key;
    this.#prefix = this.derive("seal").toString("base64url");
  }

  derive(purpose: string): Buffer {
    return createHmac("sha256", this.#key).update(purpose).digest();
  }

  /** SHA-512/256 resists length extension, so a secret prefix makes it a MAC, at a third of the cost of HMAC. */
  #seal(purpose: string, text: string): string {
    return hash("sha512-256", `${this.#prefix}${purpose}\0${text}`, "base64url");
  }

  keyCheck(): string {
    return this.#seal("key", "");
  }

  link(previous: string, body: string): string {
    return this.#seal("record", `${previous}\0${body}`);
  }

  tombstone(tenant: string, previous: string, last: string, body: string): string {
    return this.#seal("tombstone", `${tenant}\0${previous}\0${last}\0${body}`);
  }

  head(tenant: string, { seq, hash, stamp }: Omit<Head, "seal">): Head {
    const text = `${tenant}\0${seq}\0${hash}\0${stamp}`;
    if (text !== this.#lastHead.text) this.#lastHead = { text, seal: this.#seal("head", text) };
    return { seq, hash, stamp, seal: this.#lastHead.seal };
  }

  isGenuine(tenant: string, head: Head): boolean {
    const isBlank = head.seq === 0 && head.hash + head.stamp + head.seal === "";
    return isBlank || head.seal === this.head(tenant, head).seal;
  }

  sealRow(tenant: string, { scope, key, value }: StoredRow): string {
    if (!isGuardKey(key)) return value;
    const place = `${tenant}\0${scope}\0${key}\0`;
    if (!key.startsWith(HELD)) return this.#seal("row", place + value) + value;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.derive(`held\0${place}`), nonce);
    return Buffer.concat([nonce, cipher.update(value), cipher.final(), cipher.getAuthTag()]).toString("base64");
  }

  /** The row's text, or nothing if it was written without the key. */
  openRow(tenant: string, { scope, key, value }: StoredRow): string | undefined {
    if (!isGuardKey(key)) return value;
    const place = `${tenant}\0${scope}\0${key}\0`;
    if (!key.startsWith(HELD)) {
      const text = value.slice(SEAL_CHARACTERS);
      return value.startsWith(this.#seal("row", place + text)) ? text : undefined;
    }
    try {
      const bytes = Buffer.from(value, "base64");
      const cipher = createDecipheriv("aes-256-gcm", this.derive(`held\0${place}`), bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      }).setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]).toString();
    } catch {
      return undefined;
    }
  }
}
