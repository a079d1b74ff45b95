import { statSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { ChainbrakeError } from "../../errors.ts";
import { type ChainHead, type Verification, verifyBundle, verifyLedger } from "../../evidence/index.ts";
import { readText } from "../../files/read-text.ts";
import { counted, joinLines } from "../render/text.ts";
import { green, print, red, safeText } from "../terminal.ts";

export interface VerifyFlags {
  db?: string;
  head?: string[];
  heads?: string;
  saveHeads?: string;
  bundle?: string;
  publicKey?: string;
  json?: true;
}

/** Just under the longest string that Node can hold. */
const MAX_FILE_BYTES = 500 * 1024 * 1024;

const headsFile = z.object({
  heads: z.array(z.object({ tenant: z.string(), seq: z.int().positive(), hash: z.string() })),
});

const usage = (message: string): ChainbrakeError => new ChainbrakeError("INVALID_USAGE", message);

export async function verify(flags: VerifyFlags): Promise<void> {
  const result = flags.db === undefined ? await checkBundle(flags) : await checkLedger(flags.db, flags);
  process.exitCode = result.whole ? 0 : 1;
  await print(flags.json ? `${JSON.stringify(result)}\n` : joinLines(linesOf(result)));
}

async function checkLedger(db: string, { head = [], heads, saveHeads }: VerifyFlags): Promise<Verification> {
  // Saving must destroy neither another kind of file, nor the heads that would show a return to an older copy.
  const replaced = saveHeads && statSync(saveHeads, { throwIfNoEntry: false })?.size ? saveHeads : undefined;
  const files = [...new Set([heads, replaced])].filter((file) => file !== undefined);
  const result = await verifyLedger(db, { heads: [...head.map(parseHead), ...files.flatMap(readHeads)] });
  if (saveHeads === undefined || !result.whole) return result;
  try {
    writeFileSync(saveHeads, `${JSON.stringify({ heads: result.heads }, null, 2)}\n`, { flush: true });
  } catch (error) {
    throw usage(`cannot write ${saveHeads}: ${(error as Error).message}`);
  }
  return result;
}

function checkBundle({ bundle, publicKey, head, heads, saveHeads }: VerifyFlags): Promise<Verification> {
  if (bundle === undefined || publicKey === undefined) throw usage("verify needs --db, or --bundle with --public-key.");
  if (head ?? heads ?? saveHeads) throw usage("--head, --heads and --save-heads go with --db.");
  return verifyBundle(readJson(bundle), readText(publicKey, "INVALID_USAGE", MAX_FILE_BYTES));
}

function parseHead(text: string): ChainHead {
  const [, tenant = "", seq, hash] = /^(.*):([1-9]\d*):([\w-]+)$/s.exec(text) ?? [];
  if (!hash) throw usage("--head takes TENANT:SEQ:HASH, as verify prints it.");
  return { tenant, seq: Number(seq), hash };
}

function readHeads(file: string): ChainHead[] {
  const { data } = headsFile.safeParse(readJson(file));
  if (!data) throw usage(`${file} is not a file of heads. Give --save-heads a new file to write one.`);
  return data.heads;
}

/** `undefined` for text that is not JSON. */
function readJson(file: string): unknown {
  const text = readText(file, "INVALID_USAGE", MAX_FILE_BYTES);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function linesOf({ whole, problems, records, decisions, attested, attestedRules, heads }: Verification): string[] {
  if (!whole) return [red("Not whole."), ...problems.map((problem) => `  ${safeText(problem)}`)];
  const fired = attestedRules.length > 0 ? ` Fired: ${safeText(attestedRules.join(", "))}.` : "";
  return [
    `${green("Whole.")} ${counted(records, "record")}, ${counted(decisions, "decision")} derived again.`,
    ...(attested > 0 ? [`Attested: ${counted(attested, "outcome")} of rules that read a payload.${fired}`] : []),
    ...heads.map(({ tenant, seq, hash }) => `head ${safeText(tenant)}:${seq}:${hash}`),
  ];
}
