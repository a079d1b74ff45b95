import { doubtsAbout } from "../../analysis/label-doubts.ts";
import { readPolicy } from "../../files/read-policy.ts";
import { Catalogue } from "../../policy/catalogue.ts";
import { compilePolicy } from "../../policy/compile.ts";
import { doubtsText } from "../render/summary.ts";
import { counted } from "../render/text.ts";
import { print, safeText } from "../terminal.ts";

export async function checkPolicy(paths: string[]): Promise<void> {
  const document = readPolicy(paths);
  compilePolicy(document);
  const sizes = {
    tool: Catalogue.of(document).names.length,
    agent: Object.keys(document.agents ?? {}).length,
    intent: Object.keys(document.intents ?? {}).length,
    limit: document.limits.length,
    rule: document.ruleSets.flatMap(({ rules }) => rules).length,
  };
  const parts = Object.entries(sizes).flatMap(([noun, size]) => (size > 0 ? counted(size, noun) : []));
  process.stderr.write(doubtsText(doubtsAbout(document)));
  await print(`${safeText(paths.join(", "))}: valid, with ${parts.join(", ") || "no tools or rules"}.\n`);
}
