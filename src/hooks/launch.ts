/**
 * Starts the hook's bundle from compiled code that an earlier call kept. Node's own compile cache holds only top-level
 * code, which leaves most of the cost. This file imports nothing, since every further module slows every call.
 */
import type { Script } from "node:vm";
import type * as Main from "./main.ts";
import type { Host } from "./types.ts";

export interface CompiledCode {
  file: string;
  /** The kinds of event that had run, and so had been compiled, when the file was written. */
  covers: string[];
  script: Script;
}

export function launch(host: Host, args: string[]): Promise<never> {
  const { existsSync, readFileSync, statSync } = process.getBuiltinModule("node:fs");
  const { Script } = process.getBuiltinModule("node:vm");
  const bundle = `${import.meta.dirname}/hook/main.cjs`;
  const require = process.getBuiltinModule("node:module").createRequire(bundle);

  // V8 takes code for any source of the same length, so the name tells one build from another.
  const { ino, ctimeMs } = statSync(bundle);
  const home = process.getBuiltinModule("node:os").homedir();
  const file = `${home}/.chainbrake/notes/code/${process.version}-${ino}-${ctimeMs}`;
  const kept = existsSync(file) ? readFileSync(file) : undefined;
  const start = (kept?.indexOf("\n") ?? -1) + 1;
  const source = `(function (exports, require) {${readFileSync(bundle, "utf8")}\n})`;
  const script = new Script(source, { filename: bundle, cachedData: kept?.subarray(start) });
  const covers = kept && !script.cachedDataRejected ? kept.toString("utf8", 0, start - 1).split(" ") : [];

  const exports = {} as typeof Main;
  // Its other chunks require it by name, and must get this copy.
  require.cache[require.resolve(bundle)] = { exports, loaded: true } as NodeJS.Module;
  // What the bundle leaves out is rarely needed, so it is loaded on first use.
  const onFirstUse = (id: string): object => new Proxy({}, { get: (_, name) => require(id)[name] });
  const load = (id: string): unknown => process.getBuiltinModule(id) ?? (id.startsWith(".") ? require : onFirstUse)(id);
  script.runInThisContext()(exports, load);
  return exports.runHook(host, args, { file, covers, script });
}
