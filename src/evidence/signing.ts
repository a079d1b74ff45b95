import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { ChainbrakeError } from "../errors.ts";
import type { Seals } from "../ledger/seals.ts";

/** The PKCS #8 wrapping of a 32-byte Ed25519 seed (RFC 8410). */
const SEED_HEADER = Buffer.from("302e020100300506032b657004220420", "hex");

/** Derived from the ledger's key, so that there is one secret to keep. */
export const signingKey = (seals: Seals): KeyObject =>
  createPrivateKey({ key: Buffer.concat([SEED_HEADER, seals.derive("sign")]), format: "der", type: "pkcs8" });

export const publicKeyText = (seals: Seals): string =>
  createPublicKey(signingKey(seals)).export({ format: "pem", type: "spki" }) as string;

export function parsePublicKey(text: string): KeyObject {
  try {
    const key = createPublicKey(text.trim());
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {
    // Reported below, as a key of another kind is.
  }
  throw new ChainbrakeError(
    "INVALID_USAGE",
    "The public key is not an Ed25519 key in PEM form. chainbrake export --db D --public-key prints it.",
  );
}
