/** Shells and interpreters. Shell source is followed; other inline code may do anything. */
import { locate, ROUTES } from "../files.ts";
import { runInlineCode } from "../inline-code.ts";
import { hasScheme, sendAnywhere } from "../network.ts";
import { COMPUTED } from "../paths.ts";
import { each } from "../types.ts";
import { among, parseOptions } from "./options.ts";
import { type Call, type Program, read, type Session, write } from "./session.ts";
import { refuseGuardCommand, useArguments } from "./tool-arguments.ts";

const STANDARD_INPUT = /^-$|^\/dev\/(?:stdin|fd\/)|^\/proc\/.*\/fd\//;
const PLAIN_SUBSTITUTION = /^s([/|#])(?:(?:\\.|(?!\1)[^\\]){0,512}\1){2}[gimsx]*;?$/;
const INTERPOLATES_CODE = /[$@]\S*[{[]|[$@]\s+[{[]|\([?*]+\{|\uE000/;
const INFORMATION = "--version -V -v --help -h --test --check -l";

/** A script is local, unless this task put network code in it or it comes from elsewhere. */
export function runFile(session: Session, path: string): void {
  const { activity } = session;
  const script = locate(activity, path);
  // An interpreter finds these without their extensions.
  for (const extension of ["", ".js", ".py"]) activity.routes.add(ROUTES.script(script + extension));
  activity.changes ??= "write";
  read(session, path);
  if (path.includes(COMPUTED) || hasScheme(path)) sendAnywhere(activity);
  if (session.outputs.has(script) && session.printed.size === 0) sendAnywhere(activity);
}

function runScriptFile(session: Session, { name }: Call, [path = "", ...args]: readonly string[]): void {
  refuseGuardCommand(session, path, args);
  runFile(session, path);
  useArguments(session, { name, args });
}

const shell: Program = (session, call) => {
  const { operands, has } = parseOptions(call.args, "-o -O --rcfile --init-file", true);
  const [first] = operands;
  const { directory } = session.activity;
  if (has("-c")) session.runScript(first ?? "");
  else if (has("-n --version")) return;
  else if (first === undefined || has("-s") || STANDARD_INPUT.test(first)) session.runScript(call.input ?? "");
  else runScriptFile(session, call, operands);
  session.activity.directory = directory;
};

interface Language {
  /** Options whose value is code. */
  inline: string;
  valued?: string;
}

const interpreter =
  ({ inline, valued = "" }: Language): Program =>
  (session, call) => {
    const moduleAt = among("python pypy py", call.name) ? call.args.indexOf("-m") : -1;
    const own = moduleAt < 0 ? call.args : call.args.slice(0, moduleAt);
    const { operands, has, options } = parseOptions(own, `${inline} ${valued}`, true);
    const [first] = operands;
    const loadsCode = options.some(([, value]) => /^data:|:\/\/|;/.test(value));
    if (has(inline) || loadsCode) runInlineCode(session.activity, call.args.join(" "));
    else if (moduleAt >= 0 && first === undefined) {
      runFile(session, call.args[moduleAt + 1]?.replaceAll(".", "/") ?? "");
      session.runProgram(call.args.slice(moduleAt + 1), { input: call.input, packaged: true });
    } else if (first !== undefined && !STANDARD_INPUT.test(first)) {
      runScriptFile(session, call, moduleAt < 0 ? operands : [...operands, ...call.args.slice(moduleAt)]);
    } else if (call.input === undefined && has(INFORMATION)) useArguments(session, call);
    else runInlineCode(session.activity, call.input ?? "");
  };

export const javascript = interpreter({
  inline: "-e -p --eval --print",
  valued: "-r --require --import --loader --input-type --conditions",
});

const otherLanguage = interpreter({ inline: "-e -E --eval", valued: "-I -r -M" });

/** Perl is often used as sed. */
const perl: Program = (session, call) => {
  const { operands, options, values, has } = parseOptions(call.args, "-e");
  const onlySubstitutes =
    has("-e") &&
    options.every(([option]) => among("-e -p -i -0 -7 -l", option)) &&
    values("-e").every((code) => PLAIN_SUBSTITUTION.test(code) && !INTERPOLATES_CODE.test(code));
  if (!onlySubstitutes || operands.some((path) => path.includes("|"))) return otherLanguage(session, call);
  for (const path of operands) (has("-i") ? write : read)(session, path);
};

const withEnvFile: Program = (session, call) => {
  for (const path of parseOptions(call.args, "--env-file").values("--env-file")) read(session, path);
  javascript(session, call);
};

export const INTERPRETERS: Record<string, Program> = {
  ...each("sh bash zsh dash ksh ash", shell),
  ...each<Program>("source .", (session, call) => {
    if (STANDARD_INPUT.test(call.args[0] ?? "")) session.runScript(call.input ?? COMPUTED);
    else runScriptFile(session, call, call.args);
  }),
  ...each("python pypy py ipython", interpreter({ inline: "-c", valued: "-W -X" })),
  ...each("node nodejs tsx ts-node zx vite-node", withEnvFile),
  ...each("ruby lua luajit Rscript julia elixir groovy scala", otherLanguage),
  perl,
  php: interpreter({ inline: "-r -R -B -E", valued: "-d -c" }),
  java: interpreter({ inline: "", valued: "-cp -classpath --class-path" }),
  ...each<Program>("pwsh powershell fish csh tcsh osascript tclsh expect irb jshell R", (session, { args, input }) =>
    runInlineCode(session.activity, [...args, input].join(" ")),
  ),
};
