/** The shell's own commands. */
import { isSecretVariable } from "../file-kinds.ts";
import { locate } from "../files.ts";
import { COMPUTED } from "../paths.ts";
import { each } from "../types.ts";
import { assign } from "./expand.ts";
import { parseOptions } from "./options.ts";
import type { Program } from "./session.ts";

const changeDirectory: Program = ({ activity }, { args }) => {
  const [target = "~"] = parseOptions(args).operands;
  activity.directory = target === "-" ? activity.workspace.root : locate(activity, target);
};

const print: Program = (session, { name, args }) => {
  const { operands, values } = parseOptions(args, name === "printf" ? "-v" : "", true);
  for (const variable of values("-v")) assign(session, variable, [COMPUTED]);
  session.printed.add(operands.join(" "));
  for (const operand of operands) {
    session.printed.add(operand);
    if (!/\s/.test(operand)) session.mentioned.add(operand);
  }
};

const declare: Program = (session, { name, args }) => {
  const { operands, has } = parseOptions(args);
  if (name === "export" || has("-x")) session.exported = true;
  if (operands.length === 0 ? name !== "local" : has("-p") && operands.some(isSecretVariable)) {
    session.activity.returns.add("secret");
  }
  for (const operand of operands) {
    // A quoted assignment reaches here as a plain word. With `-n` the value names another variable.
    const [, variable, value] = /^(\w+)=(.*)$/s.exec(operand) ?? [];
    if (variable && (value || has("-n"))) assign(session, variable, [has("-n") ? COMPUTED : (value ?? "")]);
  }
};

const readVariables: Program = (session, { args, input }) => {
  for (const arg of args) if (/^\w+$/.test(arg)) assign(session, arg, [COMPUTED]);
  if (input) session.mentioned.add(input.trim());
};

export const BUILTINS: Record<string, Program> = {
  ...each("cd pushd", changeDirectory),
  popd: ({ activity }) => {
    activity.directory = activity.workspace.root;
  },
  ...each("echo printf", print),
  ...each("export declare typeset local readonly", declare),
  ...each("read mapfile readarray getopts", readVariables),
  ...each<Program>("set history", ({ activity }, { args }) => {
    if (args.length === 0) activity.returns.add("secret");
  }),
  printenv: ({ activity }, { args }) => {
    const { operands } = parseOptions(args);
    const showsSecret = operands.length === 0 || operands.some((name) => isSecretVariable(name) || !/^\w+$/.test(name));
    activity.returns.add(showsSecret ? "secret" : "private");
  },
  ps: ({ activity }, { args }) => {
    activity.returns.add(/^[a-z]*e[a-z]*$/.test(args[0] ?? "") ? "secret" : "private");
  },
  hash: (session, { args }) => {
    for (const program of parseOptions(args, "-p").values("-p")) session.runProgram([program, COMPUTED]);
  },
  eval: (session, { args }) => session.runScript(args.join(" ")),
  trap: (session, { args }) => {
    const [script = "-", signal] = parseOptions(args).operands;
    if (signal !== undefined && script !== "-") session.runScript(script);
  },
  alias: (session, { args }) => {
    for (const arg of args) {
      const [, name = "", value] = /^([^=]+)=(.*)$/s.exec(arg) ?? [];
      for (const script of value ? [value] : (session.variables.get(name) ?? [])) session.runScript(`${script} "$@"`);
    }
  },
};
