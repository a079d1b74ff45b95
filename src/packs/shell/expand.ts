/** Expands a word into the arguments that it may become. What is not known is marked. */
import type { ParameterExpansionPart, ParsedScript, Word, WordPart } from "unbash";
import { isSecretVariable } from "../file-kinds.ts";
import { locate, ROUTES } from "../files.ts";
import { AMBIENT, COMPUTED } from "../paths.ts";
import { among } from "./options.ts";
import { type Session, spend } from "./session.ts";

const MAX_VALUES = 64;
const DIVERTING =
  /_proxy$|^npm_config_(?:.*registry|.*config|.*proxy)|^(?:YARN|BUN|PNPM|COREPACK)_.*REGISTRY|^(?:PIP|UV)_.*(?:INDEX|LINKS|CONFIG)|^CARGO_(?:REGISTR|HOME)|^GO(?:PROXY|SUMDB|PRIVATE)$|^GIT_(?:SSH|PROXY|CONFIG|DIR|ASKPASS|EXEC_PATH)|^GH_(?:HOST|REPO|TOKEN|CONFIG)|^(?:CURL_HOME|WGETRC|HOSTALIASES|HOME|XDG_CONFIG_HOME|DOCKER_HOST|KUBECONFIG|TF_CLI_\w+)$/i;
/** Programs run these as commands. */
const COMMAND_VARIABLES = `PAGER GIT_PAGER MANPAGER EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_EXTERNAL_DIFF
  GIT_SSH_COMMAND BROWSER PROMPT_COMMAND LESSOPEN LESSCLOSE BAT_PAGER`;

/** Bash runs a substitution in an array's subscript even where it was quoted. */
export function followSubscript(session: Session, text: string): void {
  if (/^[\w=+ -]{1,256}\[.*(?:\$\(|`)/s.test(text)) session.runScript(`: ${text}`);
}

export function assign(session: Session, name: string, values: readonly string[]): void {
  const all = [...new Set([...(session.variables.get(name) ?? []), ...values])];
  session.variables.set(name, all.length > MAX_VALUES ? [COMPUTED] : all);
  if (all.length > MAX_VALUES) for (const value of all) session.mentioned.add(value);
  if (values.every((value) => value === "")) return;
  if (DIVERTING.test(name) && !/^no_proxy$/i.test(name)) session.diverted = true;
  for (const value of values) {
    followSubscript(session, value);
    if (name === "PATH") {
      for (const folder of value.split(":"))
        session.activity.routes.add(ROUTES.programsIn(locate(session.activity, folder)));
    }
    if (name === "LESS" && value.includes("+")) session.runProgram(["less", value.slice(value.indexOf("+"))]);
    if (name === "PS4") session.runScript(`: ${value}`);
    if (among(COMMAND_VARIABLES, name)) session.runScript(value.replace(/^\|/, ""));
    const loadsCode = among("LD_PRELOAD DYLD_INSERT_LIBRARIES BASH_ENV IFS", name) && !/^\s*$|^[,:]$/.test(value);
    if (loadsCode || (name === "NODE_OPTIONS" && value.includes("data:"))) session.runScript(COMPUTED);
  }
}

function variable({ activity, variables }: Session, name: string): string[] {
  const known = variables.get(name);
  if (known) return known;
  if (isSecretVariable(name)) activity.returns.add("secret");
  if (name === "HOME") return [activity.workspace.home];
  if (name === "PWD") return [activity.directory];
  if (name === "CLAUDE_PROJECT_DIR") return [activity.workspace.root];
  if (name === "TMPDIR") return ["/tmp"];
  return [/^(?:[\d@*_]|REPLY|OPTARG|BASH_\w+)$/.test(name) ? COMPUTED : AMBIENT];
}

/** What a few substitutions that ordinary commands use are known to print. */
function outputOf({ activity }: Session, { text }: { text: string }): string {
  const command = text.replace(/^\$\(|^`|[)`]$/g, "").trim();
  if (command === "pwd") return activity.directory;
  if (command === "git rev-parse --show-toplevel") return activity.workspace.root;
  if (/^mktemp(?: -d)?$/.test(command)) return "/tmp/(new)";
  if (/^git (?:branch --show-current|rev-parse (?:--abbrev-ref |--short )?HEAD)$/.test(command)) return "HEAD";
  if (/^(?:(?:pyenv|rbenv) init|fnm env|brew shellenv|ssh-agent)(?: -[\w-]*)*$/.test(command)) return "true";
  if (/^(?:go env GO(?:PATH|BIN|ROOT)|brew --prefix(?: [\w@.-]+)?|npm (?:root|prefix)(?: -g)?)$/.test(command))
    return "/(tools)";
  const program = /^(?:which|command -v) ([\w.-]+)$/.exec(command)?.[1];
  if (program) return `/usr/bin/${program}`;
  return /^(?:nproc|id -[ug]|seq(?: \d+)+|date \+[%\w-]+)$/.test(command) ? "0" : COMPUTED;
}

export interface Expander {
  session: Session;
  /** Follows the commands inside any node. */
  visit(node: WordPart | Word | ParsedScript): void;
}

function parameter(expander: Expander, part: ParameterExpansionPart): string[] {
  const { session } = expander;
  const { operation, prefix } = part;
  if (prefix === "#") return ["0"];
  const values = variable(session, part.parameter);
  if (prefix === "!") session.activity.returns.add("secret");
  if (part.index) expander.visit(part.index);
  if (operation?.type === "Default") {
    const fallback = expandWord(expander, operation.operand, false);
    if (operation.operator.endsWith("=")) assign(session, part.parameter, fallback);
    return [...values, ...fallback];
  }
  if (!operation && !prefix) return values;
  expander.visit(part);
  // `@P` runs the substitutions in the value.
  if (operation?.type === "Transform" && operation.operand.value === "P") session.runScript(COMPUTED);
  for (const value of values) session.mentioned.add(value);
  return [COMPUTED];
}

function braces(text: string): string[] {
  const inner = text.slice(1, -1);
  if (/^\d+\.\.\d+$/.test(inner)) return inner.split("..");
  return /[{$`'"\\]|\.\./.test(inner) ? [COMPUTED] : inner.split(",");
}

function expandPart(expander: Expander, part: WordPart): string[] {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [part.value];
    case "DoubleQuoted":
    case "LocaleString":
      return expandParts(expander, part.parts, false);
    case "SimpleExpansion":
      return variable(expander.session, part.text.slice(1));
    case "ParameterExpansion":
      return parameter(expander, part);
  }
  expander.visit(part);
  if (part.type === "Glob") return [part.text];
  if (part.type === "BraceExpansion") return braces(part.text);
  if (part.type === "CommandExpansion") return [outputOf(expander.session, part)];
  return [part.type === "ArithmeticExpansion" ? "0" : COMPUTED];
}

/** Marks where the shell splits an unquoted expansion. */
const BREAK = "\uE002";

export function expandParts(expander: Expander, parts: readonly WordPart[], splits: boolean): string[] {
  let results = [""];
  for (const part of parts) {
    let values = expandPart(expander, part);
    if (splits && /^(?:Simple|Parameter|Command)Expansion$/.test(part.type)) {
      // Computed text may hold a space, and so a further argument.
      values = values.map((value) => value.replace(/\s+/g, BREAK).replaceAll(COMPUTED, COMPUTED + BREAK + COMPUTED));
    }
    if (results.length * values.length > MAX_VALUES) values = [COMPUTED];
    results = results.flatMap((start) => values.map((value) => start + value));
  }
  for (const result of results) spend(expander.session, 1 + (result.length >> 8));
  return results;
}

/** A word that may have several values gives them all. */
export function expandWord(expander: Expander, word: Word, splits = true): string[] {
  if (!word.parts) return [word.value];
  const results = expandParts(expander, word.parts, splits);
  return splits
    ? results.flatMap((result) => (result.includes(BREAK) ? result.split(BREAK).filter(Boolean) : result))
    : results;
}
