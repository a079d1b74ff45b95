import { createCipheriv, createHmac, hash } from "node:crypto";
import type { Digester } from "../facts/types.ts";

const WORDS_PER_BLOCK = 4;
/** 132 bits. Cutting SHA-256 short is also what makes a key prefix safe from length extension. */
const DIGEST_CHARACTERS = 22;

export function keyedDigester(key: Uint8Array): Digester {
  const derive = (purpose: string): Buffer => createHmac("sha256", key).update(purpose).digest();
  const prefix = derive("digest").toString("base64url").slice(0, DIGEST_CHARACTERS);
  // One block for each hash makes AES a keyed function of it, far cheaper than a digest for each word.
  const cipher = createCipheriv("aes-256-ecb", derive("blind"), null).setAutoPadding(false);
  return {
    digest: (text) => hash("sha256", prefix + text, "base64url").slice(0, DIGEST_CHARACTERS),
    blind(hashes) {
      const blocks = Buffer.alloc(hashes.length * WORDS_PER_BLOCK * 4);
      for (let i = 0; i < hashes.length; i++) blocks.writeUInt32LE(hashes[i] as number, i * WORDS_PER_BLOCK * 4);
      const sealed = cipher.update(blocks);
      for (let i = 0; i < hashes.length; i++) hashes[i] = sealed.readUInt32LE(i * WORDS_PER_BLOCK * 4);
      return hashes;
    },
  };
}
