/** Programs that start another program. */
import { locate } from "../files.ts";
import { COMPUTED } from "../paths.ts";
import { each } from "../types.ts";
import { assign } from "./expand.ts";
import { among, parseOptions } from "./options.ts";
import { type Call, type Program, read, type Session, write } from "./session.ts";

/** Runs words that may start with `NAME=value`. Returns whether they held a program. */
export function runWithVariables(session: Session, words: readonly string[], call: Partial<Call>): boolean {
  const start = words.findIndex((word) => !/^[^=\s/]+=|^-$/.test(word));
  for (const word of start < 0 ? words : words.slice(0, start)) {
    const equals = word.indexOf("=");
    if (equals > 0) assign(session, word.slice(0, equals), [word.slice(equals + 1)]);
  }
  if (start >= 0) session.runProgram(words.slice(start), call);
  return start >= 0;
}

/** `skipped` operands, such as a duration, come before the program. */
const wrapper =
  (valued = "", skipped = 0): Program =>
  (session, call) => {
    const { operands, has } = parseOptions(call.args, valued, true);
    if (call.name === "command" && has("-v -V")) return;
    const words = operands.slice(skipped);
    if (words[0] === "-c") session.runScript(words[1] ?? "");
    else if (!runWithVariables(session, words, call) && call.input && has("-s -i")) session.runScript(call.input);
  };

const env: Program = (session, call) => {
  const { activity } = session;
  const { directory } = activity;
  const { operands, values } = parseOptions(call.args, "-u --unset -C --chdir -S --split-string", true);
  for (const target of values("-C --chdir")) activity.directory = locate(activity, target);
  const [script] = values("-S --split-string");
  if (script !== undefined) session.runScript([script, ...operands].join(" "));
  else if (!runWithVariables(session, operands, call)) activity.returns.add("secret");
  activity.directory = directory;
};

const xargs: Program = (session, { args }) => {
  const { operands, values, has } = parseOptions(
    args,
    "-I -J -n -P -L -s -d -E -a --arg-file --max-args --max-procs",
    true,
  );
  for (const path of values("-a --arg-file")) read(session, path);
  const marker = values("-I -J --replace")[0] || (has("-i --replace") ? "{}" : undefined);
  const words = marker ? operands.map((word) => word.replaceAll(marker, COMPUTED)) : [...operands, COMPUTED];
  if (operands.length > 0) session.runProgram(words);
};

const find: Program = (session, { args }) => {
  session.activity.returns.add("private");
  const firstTest = args.findIndex((arg) => /^[-(!]/.test(arg) && !among("-H -L -P", arg));
  const starts = args.slice(0, firstTest < 0 ? undefined : firstTest).filter((arg) => !arg.startsWith("-"));
  const isWanted = (index: number): boolean =>
    among("-name -iname", args[index - 1] ?? "") && !among("! -not", args[index - 2] ?? "");
  const names = args.filter((_, index) => isWanted(index));
  const found = (starts.length > 0 ? starts : ["."])
    .slice(0, 16)
    .flatMap((start) => (names.length > 0 ? names.slice(0, 16) : ["*"]).map((name) => `${start}/**/${name}`));
  for (const path of found) session.mentioned.add(path);
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    // It removes a directory only if that is empty.
    if (arg === "-delete" && !/^(?!.* -or? ).*(?<!(?:!|-not) )-type d /.test(args.join(" ")))
      for (const path of found) write(session, path);
    if (among("-fprint -fprint0 -fprintf -fls", arg)) write(session, args[index + 1] ?? "");
    if (!among("-exec -execdir -ok -okdir", arg)) continue;
    const start = index + 1;
    while (index < args.length && !among("; +", args[index] ?? "")) index++;
    const words = args.slice(start, index);
    for (const path of found) session.runProgram(words.map((word) => word.replaceAll("{}", () => path)));
  }
};

const fd: Program = (session, { args }) => {
  session.activity.returns.add("private");
  const start = args.findIndex((arg) => among("-x -X --exec --exec-batch", arg));
  for (const operand of parseOptions(start < 0 ? args : args.slice(0, start)).operands) session.mentioned.add(operand);
  if (start >= 0) session.runProgram([...args.slice(start + 1), COMPUTED]);
};

export const WRAPPERS: Record<string, Program> = {
  ...each(
    "command builtin nohup setsid busybox toybox caffeinate unbuffer chronic cross-env xvfb-run corepack",
    wrapper(),
  ),
  ...each("sudo doas", wrapper("-u -g -h -p -C -D -R -T -U --user --group")),
  ...each("timeout gtimeout", wrapper("-s -k --signal --kill-after", 1)),
  ...each("nice ionice stdbuf", wrapper("-n -c -i -o -e")),
  ...each("flock taskset chrt", wrapper("-w -E", 1)),
  ...each("time strace ltrace", wrapper("-f -o -e -p -s")),
  dotenv: (session, call) => {
    const { operands, values } = parseOptions(call.args, "-e -f -v", true);
    for (const path of values("-e -f")) read(session, path);
    runWithVariables(
      session,
      operands.filter((word, index) => index > 1 || !among("run --", word)),
      call,
    );
  },
  exec: wrapper("-a"),
  watch: (session, { args }) => session.runScript(parseOptions(args, "-n --interval", true).operands.join(" ")),
  ...each<Program>("concurrently hyperfine", (session, { args }) => {
    const { operands } = parseOptions(args, "-n -c -w -r --names --warmup --runs --export-json");
    for (const script of operands) session.runScript(script.replace(/^npm:/, "npm run "));
  }),
  env,
  xargs,
  find,
  ...each("fd fdfind", fd),
};
