/** Package managers. Installing from the workspace's registry is internal; publishing, or another source, is not. */
import { parseAddress } from "../../facts/addresses.ts";
import { destinationMatcher } from "../../facts/destinations.ts";
import { locate, ROUTES } from "../files.ts";
import { runInlineCode } from "../inline-code.ts";
import { fetchFrom, isOwnRepository, repositoryUrl, sendAnywhere } from "../network.ts";
import { COMPUTED } from "../paths.ts";
import { each } from "../types.ts";
import { javascript, runFile } from "./interpreters.ts";
import { among, parseOptions } from "./options.ts";
import { type Call, type Program, read, type Session } from "./session.ts";
import { refuseGuardCommand, useArguments } from "./tool-arguments.ts";
import { runWithVariables } from "./wrappers.ts";

const SOURCE_OPTION =
  /^--(?:(?:@[\w-]+:)?reg(?:istry)?|(?:extra-|default-)?index(?:-url)?|find-links|(?:https?-)?proxy|source|git|channel|repository(?:-url)?)$/;
const VALUED = `--prefix --cwd --dir -C --filter --workspace --package --from --with --python --project --directory --registry
  --index-url --extra-index-url --index --find-links --proxy --source --git --call --manifest-path --group --extra`;
const PUBLISHES = `publish unpublish upload push deploy deprecate login adduser add-user owner access token dist-tag star yank
  hex.publish nuget tap`;
const INSTALLS = `install i in ci add a update up upgrade remove rm uninstall un sync lock get download fetch tidy restore view
  info show search outdated audit require create init dlx x exec deps.get wheel mod dedupe`;
const GO_HOSTS = `github.com gitlab.com golang.org google.golang.org cloud.google.com gopkg.in go.uber.org k8s.io sigs.k8s.io
  gorm.io go.opentelemetry.io go.mongodb.org go.etcd.io modernc.org honnef.co`;
const RUNS_SCRIPT = "run run-script test t start";

function useSource({ activity }: Session, source: string): void {
  const url = repositoryUrl(source.replace(/^github:/, "https://github.com/")) ?? source;
  const isOwn =
    isOwnRepository(activity, url) || destinationMatcher(activity.workspace.internal ?? [])(parseAddress(url));
  if (!isOwn) fetchFrom(activity, url);
}

/** Follows the options that name a registry, and the package names that are places. */
function useSources(session: Session, { name, args }: Call, specs: readonly string[]): void {
  const { activity } = session;
  const isPip = among("pip uv pipx", name);
  const { options } = parseOptions(args, isPip ? `${VALUED} -i -f -r` : VALUED);
  activity.routes.add(ROUTES.packages);
  for (const [option, value] of options) {
    if (SOURCE_OPTION.test(option) || (isPip && among("-i -f", option))) {
      useSource(session, value);
      // The source learns which packages the workspace uses.
      activity.reads.add(activity.directory);
    } else if (among("--userconfig --globalconfig --config", option)) sendAnywhere(activity);
    else if (among("-r --package --from --with", option) && value.includes(":")) useSource(session, value);
  }
  for (const spec of specs) {
    const place = /(?:[a-z+]+:\/\/|github:|git@).*/s.exec(spec)?.[0];
    if (spec.startsWith(COMPUTED)) sendAnywhere(activity);
    else if (place) useSource(session, place);
    else if (among("npm pnpm yarn bun npx", name) && /^\w[\w-]*\/[\w.-]+(?:#.*)?$/.test(spec))
      useSource(session, `github:${spec}`);
    // Go asks the host in a module's path, through its proxy or directly.
    else if (name === "go" && /^[\w-]+\.[\w.-]+\//.test(spec) && !among(GO_HOSTS, spec.split("/", 1).join())) {
      useSource(session, spec);
    }
  }
}

function configure({ activity }: Session, [action = "", ...rest]: readonly string[]): void {
  const setting = [action, ...rest].join(" ");
  if (/_auth|token|password/i.test(setting)) activity.returns.add("secret");
  if (
    among("get list ls", action) ||
    !/registr|index|proxy|source|repositor|mirror|shell|url|^edit|\uE000/i.test(setting)
  )
    return;
  activity.reroutes.add(ROUTES.packages);
  activity.guarded.add("<the package registry>");
}

/** `npx` and its like: a package's program, fetched if need be. */
const execute: Program = (session, call) => {
  const { operands, values } = parseOptions(call.args, `${VALUED} -p -c`, true);
  const own = call.args.slice(0, call.args.length - operands.length);
  useSources(session, { ...call, args: own }, [...operands.slice(0, 1), ...values("-p")]);
  for (const script of values("-c --call")) session.runScript(script);
  if (/^[\w./-]+\.(?:py|[cm]?[jt]s)$/.test(operands[0] ?? "")) runFile(session, operands[0] ?? "");
  runWithVariables(session, operands[1] === "--" ? operands.toSpliced(1, 1) : operands, { ...call, packaged: true });
};

const manager =
  (executes = ""): Program =>
  (session, call) => {
    const { activity } = session;
    const { name, args } = call;
    const [command = "install", ...rest] = parseOptions(args, VALUED, true).operands;
    const { operands, has } = parseOptions(rest, VALUED);
    const [first = ""] = operands;
    activity.returns.add("private");
    activity.changes ??= "write";
    activity.routes.add(ROUTES.project);
    if (among("npm pnpm yarn bun", name)) activity.routes.add(ROUTES.script(locate(activity, "package.json")));
    if (among(executes, command) || (command === "tool" && first === "run")) {
      useSources(session, { ...call, args: args.slice(0, -rest.length - 1) }, []);
      execute(session, { ...call, args: command === "tool" ? rest.slice(1) : rest });
    } else if (
      among(PUBLISHES, command) ||
      (command === "npm" && among(PUBLISHES, first)) ||
      command.includes(COMPUTED)
    ) {
      read(session, ".");
      if (!has("--dry-run")) sendAnywhere(activity);
    } else if (among("config set source", command) || (command === "env" && has("-w"))) configure(session, operands);
    else if (among(INSTALLS, command) || command === "pip") {
      useSources(session, call, command === "mod" && among("init edit", first) ? [] : operands);
      if (among("remove rm uninstall un", command))
        for (const spec of operands) refuseGuardCommand(session, spec, [command]);
    } else {
      if (args.some((arg) => SOURCE_OPTION.test(arg.split("=", 1)[0] ?? ""))) useSources(session, call, []);
      if (command === "run" && /\.\w+$/.test(first)) runFile(session, first);
      if (name === "go" && command === "run" && first.includes("@")) useSources(session, call, [first]);
      const [script = "", ...passed] = among(RUNS_SCRIPT, command) ? rest : [command, ...rest];
      refuseGuardCommand(session, script, passed);
      // These run a package's program when no script has the name.
      if (among("pnpm yarn bun", name) && /^[\w:-]+$/.test(script)) {
        session.runProgram([script, ...passed], { ...call, packaged: true });
      } else useArguments(session, { name, args: rest });
    }
  };

const runtime: Program = (session, call) => {
  const [first = "-", second] = call.args;
  if (among("eval repl", first) || (first === "run" && second === "-"))
    runInlineCode(session.activity, [...call.args, call.input].join(" "));
  else if (/^-|\.\w+$/.test(first)) javascript(session, call);
  else manager("x exec")(session, call);
};

export const PACKAGE_MANAGERS: Record<string, Program> = {
  ...each("npm pnpm yarn", manager("exec x dlx")),
  ...each("uv poetry pipenv pdm hatch pipx conda mamba micromamba pixi", manager("run")),
  ...each("bundle composer", manager("exec")),
  ...each("pip cargo go gem dotnet mix dart flutter pod apt apt-get apt-cache apk dnf yum brew", manager()),
  ...each("npx pnpx bunx uvx", execute),
  ...each("bun deno", runtime),
};
