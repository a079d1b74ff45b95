/** What the arguments of any program give away. */
import { isCredential } from "../file-kinds.ts";
import { locate, ROUTES, refuseIfProtected } from "../files.ts";
import { sendTo } from "../network.ts";
import { isResolved } from "../paths.ts";
import { among } from "./options.ts";
import { type Call, read, type Session, write } from "./session.ts";

const RUNS_GUARD = "The agent may not run chainbrake's own commands, other than those that only read.";
const READ_ONLY_COMMANDS = "check analyze doctor verify explain demo help --help -h --version -V";
const GUARD_PROGRAM = /(?:^|\/)chainbrake(?:@[^/]*|\/.*\.[cm]?[jt]s)?$/i;
const URL_ARGUMENT = /^(?:[\w.-]+=)?((?:https?|s?ftp|wss?|tcp|udp|rtmp|s3|gs|ssh|git):\/\/\S*)/i;
/** Their values are text to match or show. */
const TEXT_OPTIONS = "-k -t -m -g --grep --testNamePattern --message --filter --title";
const OUTPUT_OPTIONS = "-o --output --outfile --out-file --outDir --out-dir";

export function refuseGuardCommand({ activity }: Session, program: string, args: readonly string[]): void {
  const [command = "help"] = args.filter((arg) => arg !== "--");
  // Under another name it still has the same words after it.
  const looksLikeIt = command === "approvals" && (args.includes("--db") || !isResolved(program));
  if (looksLikeIt || (GUARD_PROGRAM.test(program) && !among(READ_ONLY_COMMANDS, command)))
    activity.forbid ??= RUNS_GUARD;
}

/** For a program that is local unless it is pointed elsewhere, and that may read or change the files that it is given. */
export function useArguments(session: Session, { name, args }: Pick<Call, "name" | "args">): void {
  const { activity } = session;
  activity.returns.add("private");
  activity.changes ??= "write";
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
