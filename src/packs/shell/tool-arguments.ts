/** What the arguments of any program give away. */

import { holdsClientCommand, NETWORK_CLIENTS } from "../code-signs.ts";
import { isCredential } from "../file-kinds.ts";
import { locate, ROUTES, RUNS_GUARD, reaches, refuseIfProtected } from "../files.ts";
import { runInlineCode } from "../inline-code.ts";
import { sendAnywhere, sendTo } from "../network.ts";
import { isResolved } from "../paths.ts";
import { among } from "./options.ts";
import { type Call, read, type Session, write } from "./session.ts";

const READ_ONLY_COMMANDS = "check analyze backtest test reach log doctor verify demo help --help -h --version -V";
const GUARD_PROGRAM = /(?:^|\/)chainbrake(?:@[^/]*|\/.*\.[cm]?[jt]s)?$/i;
const URL_ARGUMENT = /^(?:[\w.-]+=)?((?:https?|s?ftp|wss?|tcp|udp|rtmp|s3|gs|ssh|git):\/\/\S*)/i;
/** Their values are text to match or show. */
const TEXT_OPTIONS = "-k -t -m -g --grep --testNamePattern --message --filter --title";
const OUTPUT_OPTIONS = "-o --output --outfile --out-file --outDir --out-dir";

const TAKES_CODE =
  /^(?:vim?|gdb|lldb|g?make)\b.* (?:-c|--cmd|-ex|--eval\S*|-f -|\+\D\S*)(?: |$)|^timeit |\b(?:rails (?:runner|r|console|c)|(?:django-admin|flask|python) shell|php tinker)(?: |$)/;
const REACHES_OUT =
  /^(?:mvnw?|gradlew?|sbt|lerna|changeset) (?:.* )?(?:deploy|publish)(?: |$)|^playwright (?:screenshot|pdf|open|codegen) (?!(?:http:\/\/)?localhost(?::\d+)?(?:[/ ]|$))/;

export function refuseGuardCommand({ activity }: Session, program: string, args: readonly string[]): void {
  const [command = "help"] = args.filter((arg) => arg !== "--");
  // Under another name it still has the same words after it.
  const looksLikeIt = command === "approvals" && (args.includes("--db") || !isResolved(program));
  const isGuard =
    GUARD_PROGRAM.test(program) ||
    (/\.[cm]?js$/.test(program) && reaches(locate(activity, program), activity.workspace.protected, false));
  if (looksLikeIt || (isGuard && !among(READ_ONLY_COMMANDS, command))) activity.forbid ??= RUNS_GUARD;
}

/** Too many tools can be told to start a program for each to have a reading, so any argument may begin one. */
function followEmbedded(session: Session, { name, args }: Pick<Call, "name" | "args">): void {
  const words = args.filter((_, index) => !among(TEXT_OPTIONS, args[index - 1] ?? ""));
  const line = [name, ...args].join(" ");
  const start = words.findIndex((word, index) => {
    const next = words[index + 1];
    if (among(NETWORK_CLIENTS, word)) return next !== undefined;
    return among("sh bash python python3 node perl ruby", word) && among("-c -e", next ?? "");
  });
  if (start >= 0) session.runProgram(words.slice(start));
  if (TAKES_CODE.test(line)) runInlineCode(session.activity, line);
  if (REACHES_OUT.test(line) || words.some(holdsClientCommand)) sendAnywhere(session.activity);
}

/** For a program that is local unless it is pointed elsewhere, and that may read or change the files that it is given. */
export function useArguments(session: Session, { name, args }: Pick<Call, "name" | "args">): void {
  const { activity } = session;
  activity.returns.add("private");
  activity.changes ??= "write";
  activity.routes.add(ROUTES.project);
  followEmbedded(session, { name, args });
  if (among("make gmake", name)) activity.routes.add(ROUTES.script(locate(activity, "Makefile")));
  for (const [index, arg] of args.entries()) {
    const previous = args[index - 1] ?? "";
    if (among(TEXT_OPTIONS, previous)) continue;
    const url = URL_ARGUMENT.exec(arg)?.[1];
    const value = arg.replace(/^[\w.-]+=|^@/, "");
    if (url) sendTo(activity, url);
    else if (among(OUTPUT_OPTIONS, previous)) write(session, value);
    else if (!value.startsWith("-")) {
      refuseIfProtected(activity, value);
      if (/[./]\w/.test(value) || isCredential(locate(activity, value))) read(session, value);
    }
  }
}
