/** Programs that search, copy, edit and remove files. */
import { distrust, locate } from "../files.ts";
import { sendAnywhere } from "../network.ts";
import { describePatch } from "../patch.ts";
import { baseName, COMPUTED, isResolved } from "../paths.ts";
import { each } from "../types.ts";
import { parseOptions } from "./options.ts";
import { type Program, read, type Session, write } from "./session.ts";
import { useArguments } from "./tool-arguments.ts";

const AWK_RUNS = /\bsystem\s*\(|\|\s*&?\s*getline|\|&|\bprintf?\b[^;}|]{0,512}\|(?!\|)|\/inet[46]?\/|@load/;
const AWK_FILE = /(>|<)\s*"([^"]+)"/g;
const SED_SUBSTITUTION = /s([^\w\s\\;])(?:\\.|(?!\1)[^\\\n]){0,2048}\1(?:\\.|(?!\1)[^\\\n]){0,2048}\1/gs;
const SED_ADDRESS = /\/(?:\\.|[^\\/\n]){0,2048}\//g;

export function writeOutput(session: Session, path: string): void {
  write(session, path);
  if (path !== "-") session.outputs.add(locate(session.activity, path));
}

const grep: Program = (session, { name, args }) => {
  const { operands, has, values } = parseOptions(
    args,
    `-e -f -m -A -B -C -g -t --regexp --file --glob --iglob --type --include --exclude --exclude-dir --pre --max-count`,
  );
  const whole = !name.endsWith("grep") || has("-r -R --recursive");
  const paths = operands.slice(has("-e -f --regexp --file --files") ? 0 : 1);
  const globs = values("-g --glob --iglob --include").filter((glob) => !glob.startsWith("!"));
  for (const path of [...paths, ...globs, ...values("-f --file")]) read(session, path, whole);
  if (whole) session.activity.returns.add("private");
  if (whole && paths.length === 0 && has("-r -R --recursive")) read(session, ".", true);
  if (has("-l")) for (const path of paths) session.mentioned.add(`${path}/(found)`);
  for (const program of values("--pre")) session.runProgram([program, COMPUTED]);
};

function followSedScript(session: Session, script: string): void {
  const commands = script.replace(SED_SUBSTITUTION, "s").replace(SED_ADDRESS, "");
  for (const [, command = ""] of commands.matchAll(/[\s\d,$!~+{};]*([aic].*|[rRwW].*|s[gpIiMme\d]*w.*|[^;\n}]+)/g)) {
    if (/^(?:s[gpIiMm\d]*)?e/.test(command) || command.startsWith(COMPUTED)) sendAnywhere(session.activity);
    if (/^[rR]/.test(command)) read(session, command.slice(1).trim());
    if (/^(?:s\w*)?w/i.test(command)) write(session, script.slice(script.lastIndexOf(" ") + 1));
  }
}

const sed: Program = (session, { args }) => {
  const { operands, has, values } = parseOptions(
    args.filter(Boolean).map((arg) => arg.replace(/^-i\..*/, "-i")),
    "-e -f --expression --file",
  );
  const scripts = has("-e -f --expression --file") ? values("-e --expression") : operands.splice(0, 1);
  for (const script of scripts) {
    followSedScript(session, script);
    session.printed.add(script.replace(/^[\d$]*[aic]\\?\s*/, ""));
  }
  for (const path of operands) {
    if (has("-i --in-place")) writeOutput(session, path);
    else read(session, path);
  }
};

const awk: Program = (session, { args }) => {
  const { operands, has, values } = parseOptions(args, "-F -v -f -e -i --source");
  for (const script of has("-f -e --source") ? values("-e --source") : operands.splice(0, 1)) {
    const withoutStrings = script.replace(/"(?!\/inet)(?:\\.|[^"\\]){0,2048}"/g, '""');
    if (AWK_RUNS.test(withoutStrings) || script.includes(COMPUTED)) sendAnywhere(session.activity);
    if (script.includes("ENVIRON")) session.activity.returns.add("secret");
    for (const [, operator, path = ""] of script.matchAll(AWK_FILE)) (operator === ">" ? write : read)(session, path);
  }
  if (
    args.some((arg) => arg.includes("/inet")) ||
    values("-f").some((path) => /^-$|^\/dev\//.test(path) || !isResolved(path))
  ) {
    sendAnywhere(session.activity);
  }
  for (const path of operands) (has("-i") ? write : read)(session, path);
};

const query: Program = (session, { name, args }) => {
  const { operands, has } = parseOptions(args);
  const [filter = "", ...paths] = operands;
  if (/(?<![.\w"])env\b|\$ENV\b/.test(filter)) session.activity.returns.add("secret");
  for (const path of paths) (name === "yq" && has("-i --inplace") ? write : read)(session, path);
};

export const copy: Program = (session, { name, args }) => {
  const { activity } = session;
  const { operands, values } = parseOptions(args, "-t --target-directory -m -S --exclude --include");
  const target = values("-t --target-directory")[0] ?? (operands.length > 1 ? operands.pop() : ".") ?? ".";
  for (const source of operands) {
    read(session, source, true);
    // A link lets a later write reach its source.
    if (name === "mv" || name === "ln") write(session, source, { whole: name === "mv" });
    const inside = `${target}/${baseName(source.replace(/\/\.?$/, ""))}`;
    write(session, inside, { whole: true });
    session.copies.add(locate(activity, target)).add(locate(activity, inside));
    // A copy of a system's program could be a network client under another name.
    if (/\/s?bin\//.test(source) || !isResolved(source)) distrust(activity, locate(activity, target));
  }
  write(session, target);
};

const changes =
  (whole: boolean): Program =>
  (session, { args }) => {
    const { operands, has } = parseOptions(args, "-m -s");
    for (const path of operands) write(session, path, { whole: whole || (has("-R") && path !== ".") });
  };

const tar: Program = (session, { args }) => {
  const [first = "", ...rest] = args;
  const { operands, has, values } = parseOptions(
    [first.startsWith("-") ? first : `-${first}`, ...rest],
    "-f -C -T -I --file --directory --exclude --to-command --use-compress-program",
  );
  for (const script of values("-I --to-command --use-compress-program")) session.runScript(script);
  const archives = values("-f --file");
  if (has("--checkpoint-action --rsh-command") || archives.some((path) => /^[^/]+:/.test(path)))
    sendAnywhere(session.activity);
  const creates = has("-c -r -u --create --append");
  const [directory = "."] = values("-C --directory");
  for (const path of archives) (creates ? write : read)(session, path);
  if (has("-x --extract")) for (const path of [".", ...operands]) write(session, `${directory}/${path}`);
  if (creates) for (const path of operands) read(session, /^[/~]/.test(path) ? path : `${directory}/${path}`, true);
};

const applyPatch: Program = (session, call) => {
  describePatch([call.input ?? "", ...call.args].join("\n"), session.activity);
  if (call.name === "patch") useArguments(session, call);
};

/** A pager takes keystrokes as an argument, and some keys start a program. */
const pager: Program = (session, { args }) => {
  const { operands, values } = parseOptions(args, "--pager");
  for (const script of values("--pager")) session.runScript(script);
  for (const operand of operands) {
    if (!operand.startsWith("+")) read(session, operand);
    else if (!/^\+(?:\d*[FGg]?|\/[ -~]*)$/.test(operand)) sendAnywhere(session.activity);
  }
};

export const FILE_PROGRAMS: Record<string, Program> = {
  ...each("less more zless bat", pager),
  ...each("grep egrep fgrep zgrep rg ag ack", grep),
  ...each("sed gsed", sed),
  ...each("awk gawk mawk nawk", awk),
  ...each("jq yq", query),
  ...each("cp mv ln install", copy),
  ...each("rm rmdir unlink shred rimraf trash", changes(true)),
  ...each("touch mkdir mkfifo truncate chmod chown chgrp chattr", changes(false)),
  ...each("patch apply_patch applypatch", applyPatch),
  ...each<Program>("tee sponge", (session, { args }) => {
    for (const path of parseOptions(args).operands) writeOutput(session, path);
  }),
  dd: (session, { args }) => {
    for (const arg of args) {
      if (arg.startsWith("if=")) read(session, arg.slice(3));
      if (arg.startsWith("of=")) writeOutput(session, arg.slice(3));
    }
  },
  ...each<Program>("crontab at batch launchctl systemctl systemd-run service", ({ activity }, { name, args }) => {
    activity.returns.add("private");
    if (!args.some((arg) => /^(?:-l|status|list[\w-]*|is-\w+|show|cat)$/.test(arg)))
      activity.guarded.add(`<a job for ${name}>`);
  }),
  tar,
};
