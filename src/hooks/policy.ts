/** The policy that a hook runs under: the host's pack, and any files. */
import manifest from "../../package.json" with { type: "json" };
import { readText } from "../files/read-text.ts";
import { MAX_POLICY_BYTES } from "../policy/bounds.ts";
import type { PolicyDocument } from "../policy/document.ts";
import type { Host, Notes } from "./types.ts";

const EMPTY = { internal: [], destinations: {}, safeToFetch: [], checks: {}, tools: {}, limits: [], ruleSets: [] };

/** Parsing takes longer than the rest of a call, so its result is kept for as long as the files' text is the same. */
export async function hookPolicy(host: Host, files: readonly string[], notes: Notes): Promise<PolicyDocument> {
  if (files.length === 0) return { ...EMPTY, include: [{ pack: host }] };
  const sources = files.map((name) => ({ name, text: readText(name, "INVALID_POLICY", MAX_POLICY_BYTES) }));
  sources.push({ name: "the built-in pack", text: JSON.stringify({ version: 1, include: [host] }) });
  const key = `policy ${manifest.version} ${JSON.stringify(sources)}`;
  const kept = notes.get(key);
  if (kept) return JSON.parse(kept);
  const document = (await import("../policy/parse.ts")).parsePolicy(sources);
  notes.set(key, JSON.stringify(document));
  return document;
}
