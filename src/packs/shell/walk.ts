/** Follows every command that a script may run, whichever branches are taken. */
import { type Assignment, type Command, forEachChild, type Redirection, type SyntaxNode } from "unbash";
import { locate } from "../files.ts";
import { sendAnywhere, sendTo } from "../network.ts";
import { COMPUTED } from "../paths.ts";
import { assign, type Expander, expandParts, expandWord } from "./expand.ts";
import { read, type Session, spend, Unfollowable, write } from "./session.ts";

const MAX_DEPTH = 200;
const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]*)/;

const expanderOf = (session: Session, input?: string): Expander => ({
  session,
  visit: (node) => visitChildren(session, node, input),
});

function visitChildren(session: Session, node: SyntaxNode, input?: string): void {
  const isSubstitution = node.type === "CommandExpansion" || node.type === "ProcessSubstitution";
  if (isSubstitution && !node.script) sendAnywhere(session.activity);
  const { directory } = session.activity;
  forEachChild(node, (child) => walk(session, child, isSubstitution ? COMPUTED : input));
  if (isSubstitution || node.type === "Subshell") session.activity.directory = directory;
}

/** Returns the standard input that it gives. */
function redirect(session: Session, node: Redirection): string | undefined {
  const expander = expanderOf(session);
  if (node.type !== "Redirect") {
    const parts = node.type === "HereDoc" ? node.body.parts : node.target?.parts;
    const plain = node.type === "HereDoc" ? node.body.text : (node.target?.value ?? "");
    const text = parts ? expandParts(expander, parts, false).join("\n") : plain;
    session.printed.add(text);
    return text;
  }
  for (const target of node.target ? expandWord(expander, node.target, false) : []) {
    const host = SOCKET.exec(locate(session.activity, target))?.[1];
    if (host !== undefined) sendTo(session.activity, host);
    else if (node.operator.endsWith("&") && /^\d*-?$/.test(target)) continue;
    else if (node.operator === "<") read(session, target);
    else {
      write(session, target);
      session.outputs.add(locate(session.activity, target));
    }
    // The shell opens a socket for some names, so one that is wholly computed could be any host.
    const isComputed = target.startsWith(COMPUTED) || (target.startsWith("/dev/") && target.includes(COMPUTED));
    if (isComputed && host === undefined && !/\.\w+$/.test(target) && node.target?.text[1] !== "(") {
      sendAnywhere(session.activity);
    }
  }
  return node.operator.startsWith("<") ? COMPUTED : undefined;
}

function redirectAll(session: Session, redirects: readonly Redirection[], input?: string): string | undefined {
  return redirects.reduce((given, node) => redirect(session, node) ?? given, input);
}

function assignment(session: Session, { name, value, append, index }: Assignment): string {
  const expander = expanderOf(session);
  if (index) expander.visit(index);
  const values =
    value.type === "ArrayValue"
      ? value.elements.flatMap((element) => expandWord(expander, element))
      : expandWord(expander, value, false);
  assign(session, name, append ? [COMPUTED, ...values] : values);
  return `${name}=`;
}

function command(session: Session, node: Command, piped?: string): void {
  const expander = expanderOf(session, piped);
  for (const item of node.prefix) if (item.type === "Assignment") assignment(session, item);
  const names = node.name ? expandWord(expander, node.name) : [];
  const args = node.args.flatMap((arg) => (arg.type === "Word" ? expandWord(expander, arg) : assignment(session, arg)));
  const input = redirectAll(session, node.redirects, piped);
  if (names.length === 0) return;
  session.runProgram([...names, ...args], { input });
  // Several words may be one variable's alternatives, of which any could be the program.
  const hasAlternatives = [...session.variables.values()].some((values) => values.length > 1);
  if (names.length > 1 && hasAlternatives) sendAnywhere(session.activity);
}

function loop(session: Session, node: SyntaxNode, input?: string): void {
  const held = (): number => [...session.variables.values()].reduce((sum, values) => sum + values.length, 0);
  const { directory } = session.activity;
  // A later assignment in the body reaches an earlier use on the next turn.
  for (let turn = 0, before = -1; turn < 3 && before !== held(); turn++) {
    before = held();
    spend(session, session.variables.size);
    session.activity.directory = directory;
    visitChildren(session, node, input);
  }
}

function step(session: Session, node: SyntaxNode, input?: string): void {
  switch (node.type) {
    case "Command":
      command(session, node, input);
      break;
    case "Word":
      expandWord(expanderOf(session), node);
      break;
    case "Pipeline":
      for (const [index, part] of node.commands.entries()) walk(session, part, index > 0 ? COMPUTED : input);
      break;
    case "Redirected":
      walk(session, node.command, redirectAll(session, node.redirects, input));
      break;
    case "Function":
      session.functions.set(node.name.value, () => walk(session, node.body, COMPUTED));
      visitChildren(session, node.body, COMPUTED);
      break;
    case "For":
    case "Select": {
      const values = node.wordlist?.flatMap((word) => expandWord(expanderOf(session), word));
      assign(session, node.name.value, values ?? [COMPUTED]);
      loop(session, node.body, input);
      break;
    }
    case "While":
    case "ArithmeticFor":
      loop(session, node, input);
      break;
    default:
      if (node.type === "Script" && node.errors?.length) sendAnywhere(session.activity);
      visitChildren(session, node, input);
  }
}

export function nested(session: Session, follow: () => void): void {
  spend(session);
  if (++session.depth > MAX_DEPTH) throw new Unfollowable();
  follow();
  session.depth--;
}

export function walk(session: Session, node: SyntaxNode, input?: string): void {
  nested(session, () => step(session, node, input));
}
