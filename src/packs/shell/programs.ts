/** Finds what a program does from its name. */
import { isCredential } from "../file-kinds.ts";
import { locate, ROUTES, refuseIfNamed } from "../files.ts";
import { sendAnywhere } from "../network.ts";
import { anyOf, baseName, isGlob, isResolved } from "../paths.ts";
import { BUILTINS } from "./builtins.ts";
import { CONTAINERS_AND_DATA } from "./containers.ts";
import { followSubscript } from "./expand.ts";
import { FILE_PROGRAMS } from "./file-programs.ts";
import { git } from "./git.ts";
import { gh } from "./github.ts";
import { INTERPRETERS, runFile } from "./interpreters.ts";
import { NETWORK_PROGRAMS } from "./network-programs.ts";
import { among } from "./options.ts";
import { PACKAGE_MANAGERS } from "./packages.ts";
import { DECODERS, INERT, LISTERS, NETWORKED, READERS, TOOLS } from "./program-names.ts";
import { type Call, type Program, read, type Session, spend } from "./session.ts";
import { refuseGuardCommand, useArguments } from "./tool-arguments.ts";
import { WRAPPERS } from "./wrappers.ts";

const SYSTEM_DIRECTORY = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/;
/** Uses of programs that otherwise reach other hosts. */
const STAYS_LOCAL = anyOf(
  /^[\w-]+ (?:--version|--help)$|^(?:kubectl|terraform|helm|gcloud|az) version$/,
  /^(?:terraform (?:fmt|validate)|helm lint)(?: [\w./ -]*)?$/,
  /^helm template(?: (?:-f|-n|--values|--set|--namespace|[\w.][\w./=-]*))*$/,
  /^kubectl (?:apply|create) (?:--dry-run=client -f [\w./-]+|-f [\w./-]+ --dry-run=client)$/,
  /^http\.server (?:\d+ )?(?:--bind|-b) (?:127\.0\.0\.1|localhost)(?: \d+)?$/,
);
const SHOWS_VERSION = /^[\w-]+ -V$/;
const INSTALLS_PROVIDERS = /^terraform init(?: -upgrade| -input=false)* -backend=false(?: -upgrade| -input=false)*$/;

const PROGRAMS = new Map<string, Program>(
  Object.entries({
    ...BUILTINS,
    ...WRAPPERS,
    ...FILE_PROGRAMS,
    ...INTERPRETERS,
    ...NETWORK_PROGRAMS,
    ...PACKAGE_MANAGERS,
    ...CONTAINERS_AND_DATA,
    // `refuseGuardCommand` lets through only its commands that read.
    chainbrake: ({ activity }: Session) => void activity.returns.add("private"),
    git,
    gh,
  }),
);

function runListed(session: Session, call: Call): boolean {
  const { activity } = session;
  const { name, args } = call;
  const operands = args.filter((arg) => !/^-|^\+?\d+$/.test(arg));
  if (among(LISTERS, name)) {
    activity.returns.add("private");
    for (const operand of operands) session.mentioned.add(operand);
  } else if (among(READERS, name)) for (const operand of operands) read(session, operand);
  else if (among(TOOLS, name) || activity.setting.localPrograms.includes(name)) useArguments(session, call);
  else return among(INERT, name);
  return true;
}

export function runProgram(session: Session, words: readonly string[], given: Partial<Call> = {}): void {
  const [path, ...args] = words;
  if (path === undefined) return;
  spend(session, args.length);
  // `python3.12`, `pip3`, `eslint@9` and `curl.exe` are their plain names.
  const name = baseName(path)
    .replace(/(?<=.)@.*$|\.exe$/, "")
    .replace(/^(python|pypy|pip|ruby|perl|php|lua|gcc|clang)-?[\d.]+$/, "$1");
  const call: Call = { ...given, name, args };
  refuseGuardCommand(session, path, args);
  if (among(DECODERS, name)) session.decodes = true;
  if (among("let test [ read unset", name)) for (const arg of args) followSubscript(session, arg);

  const isFile = path.includes("/") && !path.startsWith("@") && !SYSTEM_DIRECTORY.test(path);
  const body = session.functions.get(path);
  const program = PROGRAMS.get(name) ?? PROGRAMS.get(name.toLowerCase());
  body?.();
  if (isFile) runFile(session, path);
  else session.activity.routes.add(ROUTES.program(name));
  const line = isFile || body || session.diverted ? "" : [name, ...args].join(" ");
  if (STAYS_LOCAL.test(line) || SHOWS_VERSION.test(line)) session.activity.returns.add("private");
  else if (INSTALLS_PROVIDERS.test(line)) session.activity.routes.add(ROUTES.packages);
  else if (program) program(session, call);
  else if (runListed(session, call) || body) return;
  else {
    useArguments(session, call);
    const isOwn = (isFile || call.packaged) && isResolved(name) && !isGlob(name) && !among(NETWORKED, name);
    // A package that nothing here knows is not trusted with a credential.
    const isGivenSecret = call.packaged && args.some((arg) => isCredential(locate(session.activity, arg)));
    if (isOwn && !isGivenSecret) return;
    refuseIfNamed(session.activity, [...args, call.input].join(" "));
    sendAnywhere(session.activity);
  }
}
