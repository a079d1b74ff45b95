/** Restates a shell command as the files and hosts that it touches. */
import { parse } from "unbash";
import type { Activity } from "../activity.ts";
import { distrust, ROUTES, readFile, waysToRun, writeFile } from "../files.ts";
import { runInlineCode } from "../inline-code.ts";
import { sendAnywhere } from "../network.ts";
import { isResolved } from "../paths.ts";
import { runProgram } from "./programs.ts";
import { type Session, spend, Unfollowable } from "./session.ts";
import { nested, walk } from "./walk.ts";

const MAX_STEPS = 50_000;
const TOO_TANGLED = "The command is too long or too deeply nested to judge. Split it into simpler commands.";

function startSession(activity: Activity): Session {
  const session: Session = {
    activity,
    variables: new Map(),
    functions: new Map(),
    printed: new Set(),
    mentioned: new Set(),
    outputs: new Set(),
    copies: new Set(),
    stepsLeft: MAX_STEPS,
    depth: 0,
    runScript(source) {
      spend(session, source.length >> 8);
      if (!isResolved(source)) runInlineCode(activity, [source, ...session.printed].join("\n"));
      walk(session, parse(source));
    },
    runProgram: (words, call) => nested(session, () => runProgram(session, words, call)),
  };
  return session;
}

/** A copy of a script is as distrusted as the script. Any file that the line reads may be the source. */
function followCopies({ activity, outputs, copies }: Session): void {
  const from = Array.from(activity.reads, ROUTES.script);
  const to = [...outputs, ...copies].flatMap(waysToRun);
  if (from.length === 0 || to.length === 0) return;
  activity.copiesRoutes = { from, to };
  if (to.some((route) => activity.routes.has(route))) for (const route of from) activity.routes.add(route);
}

/** What can be said only once the whole line has been seen. */
function conclude(session: Session): void {
  const { activity, mentioned, outputs } = session;
  const text = [...session.printed].join("\n").replaceAll(/\\[nt]/g, "\n");
  spend(session, outputs.size * (text.length >> 10));
  for (const path of outputs) {
    writeFile(activity, path, { text });
    // What is downloaded or decoded may be any program.
    if (activity.returns.has("untrusted") || session.decodes) {
      distrust(activity, path);
      activity.leaves.add("untrusted").add("secret");
    }
  }
  for (const path of mentioned) {
    if (session.readsUnresolved) readFile(activity, path);
    if (session.writesUnresolved) writeFile(activity, path);
  }
  followCopies(session);
  const usesNetwork =
    activity.routes.has(ROUTES.git) || activity.routes.has(ROUTES.packages) || activity.fetches.size > 0;
  const isRerouted = [...activity.routes].some((route) => activity.reroutes.has(route));
  if (isRerouted || (session.diverted && (usesNetwork || activity.sends.size > 0))) sendAnywhere(activity);
  // A program that turns out to be a distrusted script needs no argument to open a file.
  if (activity.fetches.size + activity.sends.size === 0) activity.reads.add("<what the program opens>");
  // A shell that lives on keeps the variable for later commands.
  if (session.diverted && session.exported) activity.reroutes.add(ROUTES.git).add(ROUTES.packages);
}

/** `command` is shell source, or a program with its arguments. */
export function describeShell(command: unknown, activity: Activity): void {
  const session = startSession(activity);
  activity.computes = true;
  try {
    if (typeof command === "string") session.runScript(command);
    else if (Array.isArray(command)) session.runProgram(command.map(String));
    else sendAnywhere(activity);
    conclude(session);
  } catch (error) {
    // The part that was not followed could do what is forbidden. The parser overflows the stack on some nestings.
    if (!(error instanceof Unfollowable || error instanceof RangeError)) throw error;
    activity.forbid ??= TOO_TANGLED;
  }
}
