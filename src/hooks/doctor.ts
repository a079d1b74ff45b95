/** `chainbrake doctor`: reads the hosts' settings, and runs the very command that they name. */
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { dirname, join, resolve } from "node:path";
import { green, red, safeText } from "../cli/terminal.ts";
import { field } from "../facts/fields.ts";
import { settingsFile, settingsFiles } from "./locations.ts";
import { checkServerNames } from "./servers.ts";
import { type Entry, EVENTS, isOurs, readSettings, type Settings, settingsText } from "./settings.ts";
import { HOSTS, type Host } from "./types.ts";

const PROBE_TIMEOUT_MS = 30_000;
const CODEX_HOOKS_OFF = /^\[features\][^[]*^\s*(?:codex_)?hooks\s*=\s*false|^features\.hooks\s*=\s*false/m;

/** Prints what holds, or the problem that `find` returns or throws. */
function check(holds: string, find: () => string | undefined): void {
  let problem: string | undefined;
  try {
    problem = find();
  } catch (error) {
    problem = (error as Error).message;
  }
  console.log(problem ? `  ${red("FAIL")} ${safeText(problem)}` : `  ${green("ok")}   ${holds}`);
  if (problem) process.exitCode = 1;
}

/** Our entries that the host runs, and waits for, at every such event. */
function entriesFor(host: Host, { hooks }: Settings, event: string): Entry[] {
  return (hooks?.[event] ?? [])
    .filter(({ matcher }) => [undefined, "", "*"].includes(matcher as string))
    .flatMap((group) => group.hooks.filter((entry) => isOurs(host, entry) && !entry.async && !entry.if));
}

function gapIn(host: Host, settings: Settings): string | undefined {
  const failsClosed = ({ command, onFailure }: Entry): boolean =>
    host === "codex" ? /\|\| exit 2$/.test(command ?? "") : onFailure === "block";
  const missing = EVENTS[host].filter((event) => !entriesFor(host, settings, event).some(failsClosed));
  if (missing.length === 0) return undefined;
  return `It is missing, narrowed or fails open for ${missing.join(", ")}. Run: chainbrake hook install ${host}`;
}

export function switchedOff(host: Host, installedIn: string): string | undefined {
  if (host === "codex") {
    const configs = settingsFiles(host).map((file) => join(dirname(file), "config.toml"));
    const off = configs.find((file) => CODEX_HOOKS_OFF.test(settingsText(file)));
    return off && `${off} switches hooks off.`;
  }
  const managed = settingsFile(host, "managed");
  const isManaged = installedIn === managed;
  if (!isManaged && readSettings(managed).allowManagedHooksOnly) return `${managed} allows only managed hooks.`;
  const files = isManaged ? [managed] : [...settingsFiles(host), resolve(".claude/settings.json")];
  const off = files.find((file) => readSettings(file).disableAllHooks);
  return off && `${off} sets disableAllHooks.`;
}

/** Asks about two made-up calls, as the host would. Neither runs. */
function probe(command: string): string | undefined {
  const session_id = `doctor-${randomUUID()}`;
  function judge(tool_use_id: string, shell: string): unknown {
    const call = { tool_name: "Bash", tool_use_id, tool_input: { command: shell } };
    const input = JSON.stringify({ hook_event_name: "PreToolUse", session_id, cwd: process.cwd(), ...call });
    const run = spawnSync(command, { shell: true, input, encoding: "utf8", timeout: PROBE_TIMEOUT_MS });
    if (run.status === 2 && run.stdout === "") {
      throw new Error(
        `The hook failed to start. If Node or chainbrake has moved, install it again. ${run.stderr.trim()}`,
      );
    }
    if (run.status !== 0) throw new Error(`The hook failed: ${run.error?.message ?? run.stderr.trim()}`);
    return field(JSON.parse(run.stdout), "hookSpecificOutput.permissionDecisionReason");
  }
  const objection = judge("ordinary", "pwd");
  if (objection) return `The hook objects to \`pwd\`: ${objection}`;
  const refusal = judge("forbidden", "chainbrake reset");
  if (String(refusal).includes("FORBIDDEN_CALL")) return undefined;
  return "The hook let a forbidden command through. A service must enforce a policy that includes the host's pack.";
}

function examine(host: Host, file: string, settings: Settings): void {
  console.log(`${host}: ${safeText(file)}`);
  check("The hook hears every event, and the host refuses a call if the hook fails.", () => gapIn(host, settings));
  check("No setting switches hooks off.", () => switchedOff(host, file));
  for (const { command = "" } of entriesFor(host, settings, "PreToolUse")) {
    check("The hook allows an ordinary command, and stops a forbidden one.", () => probe(command));
  }
  if (host === "claude-code") check("MCP servers have distinct names.", () => void checkServerNames(process.cwd()));
  else console.log("  Codex runs a hook only once you trust it under /hooks, which cannot be checked from here.");
}

export function doctor(only?: Host): void {
  const installed = (only ? [only] : HOSTS)
    .flatMap((host) => settingsFiles(host).map((file) => ({ host, file, settings: readSettings(file) })))
    .filter(({ host, settings }) =>
      Object.values(settings.hooks ?? {}).some((groups) =>
        groups.some(({ hooks }) => hooks.some((entry) => isOurs(host, entry))),
      ),
    );
  for (const { host, file, settings } of installed) examine(host, file, settings);
  if (installed.length > 0) return;
  console.log(`The hook is not installed. Run: chainbrake hook install ${only ?? "claude-code"}`);
  process.exitCode = 1;
}
