/** Drafts a commented policy. Names and descriptions are other people's text, and stay text in it. */
import type { Inclusion } from "../packs/index.ts";
import { isGlob } from "../policy/glob.ts";
import { type Guess, guessLabels, hidesDestination } from "./guess.ts";
import { findPacks } from "./packs.ts";
import { mergeSketches, type ToolSketch } from "./tools.ts";

export { type ToolSketch, toolsOfDefinitions } from "./tools.ts";

const MAX_COMMENT_LENGTH = 110;
const UNPRINTABLE = /[\p{C}\p{Zl}\p{Zp}]/gu;
const PLAIN = /^(?!(?:null|true|false|yes|no|on|off|y|n)$)[a-z_][\w.-]*$/i;

const HEAD = `# A chainbrake policy, drafted by \`chainbrake init\`.
# Each line marked REVIEW is a guess that errs strict. Correct it or keep it, then remove the mark.
# Validate with \`chainbrake check\`, and try it on a trace with \`chainbrake analyze FILE\`.
version: 1

# REVIEW: your own domains, URL prefixes, addresses and accounts. Everything else is external.
internal: []

`;

const LEGEND = `# effect   read, draft, write, send, pay, grant or destroy
# returns  private (not for outsiders), untrusted (an outsider could have written it), secret (a credential)
# to       the arguments that hold destinations
`;

const NO_TOOLS = `tools: {}
# A tool without labels is taken to return private, untrusted data and to reach outside. Label yours like this:
# tools:
#   read_ticket: { effect: read, returns: [private, untrusted] }
#   send_email: { effect: send, to: [to, cc, bcc], carries: [attachments] }
`;

function escaped(character: string): string {
  return `\\U${character.codePointAt(0)?.toString(16).padStart(8, "0")}`;
}

function flow(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
  if (typeof value === "string") return PLAIN.test(value) ? value : JSON.stringify(value).replace(UNPRINTABLE, escaped);
  if (typeof value !== "object" || value === null) return String(value);
  const entries = Object.entries(value).map(([key, inner]) => `${key}: ${flow(inner)}`);
  return `{ ${entries.join(", ")} }`;
}

function comment(text: string): string {
  const characters = [...text.replace(UNPRINTABLE, " ").replace(/\s+/g, " ").trim()];
  return characters.slice(0, MAX_COMMENT_LENGTH).join("") + (characters.length > MAX_COMMENT_LENGTH ? "…" : "");
}

function guessLine({ key, value, why, suggestion }: Guess): string {
  return `    ${suggestion ? "# " : ""}${key}: ${flow(value)} # REVIEW: ${why}\n`;
}

/** A policy refuses these as slips of typing. */
const LOOKS_MISTYPED = /^\s|\s$|[,;]|^[“”„‘’«]/;

/** As a key, its name would label other tools too; or one of its names could not be read back. */
function cannotBeWritten(tool: ToolSketch): boolean {
  const { name } = tool;
  if (name === "" || name.length > 100 || name === "__proto__" || isGlob(name)) return true;
  return [name, ...guessLabels(tool).flatMap(({ value }) => value)].some((text) => LOOKS_MISTYPED.test(String(text)));
}

function whyUnlabelled(tool: ToolSketch): string | undefined {
  if (cannotBeWritten(tool)) return "a policy cannot spell its names";
  return hidesDestination(tool) ? "its schema does not say which argument belongs in `to`" : undefined;
}

function entryOf(tool: ToolSketch): string {
  // The word before it keeps an editor from taking a description for a directive.
  const about = tool.description ? `  # About: ${comment(tool.description)}\n` : "";
  return `${about}  ${flow(tool.name)}:\n${guessLabels(tool).map(guessLine).join("")}`;
}

function includeOf(include: Inclusion[]): string {
  if (include.length === 0) return "";
  const lines = include.map(({ pack, server }) => `  - ${flow(server ? { pack, server } : pack)}\n`);
  return `# REVIEW: these packs label tools that were recognised by their names.\ninclude:\n${lines.join("")}\n`;
}

function limitOf(tools: ToolSketch[]): string {
  for (const tool of tools) {
    const amounts = guessLabels(tool).find(({ key }) => key === "amounts")?.value;
    if (!Array.isArray(amounts)) continue;
    const limit = { tools: [tool.name], sum: amounts[0], max: 1000, per: "agent", within: "24h" };
    return `\n# REVIEW: cap what many small payments can add up to.\n# limits:\n#   - ${flow(limit)}\n`;
  }
  return "";
}

/** The text of a valid policy that labels these tools. `toolsOfDefinitions` makes them from a server's list. */
export function draftPolicy(tools: ToolSketch[]): string {
  const { include, rest } = findPacks(tools);
  const merged = mergeSketches(rest);
  const labelled = merged.filter((tool) => !whyUnlabelled(tool));
  const left = merged
    .filter(whyUnlabelled)
    .map((tool) => `\n# REVIEW: left unlabelled, since ${whyUnlabelled(tool)}: ${comment(tool.name)}\n`);
  const body = labelled.length > 0 ? `tools:\n${labelled.map(entryOf).join("\n")}` : NO_TOOLS;
  return HEAD + includeOf(include) + LEGEND + body + left.join("") + limitOf(labelled);
}
