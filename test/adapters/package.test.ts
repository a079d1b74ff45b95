/** The built package, as a project that has installed it sees it. */
import { execFile } from "node:child_process";
import { cpSync, globSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { ROOT, tempFolder } from "../support/cli.ts";

const FRAMEWORKS = ["ai-sdk", "openai-agents", "langchain", "claude-agent-sdk"];
const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const node = async (cwd: string, ...args: string[]) =>
  (await promisify(execFile)(process.execPath, args, { cwd })).stdout;

/** Returns the compiler's complaints. */
function typeCheck(cwd: string, ...args: string[]): Promise<string> {
  const options = "--ignoreConfig --noEmit --strict --module nodenext --target esnext --types node".split(" ");
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  return node(cwd, tsc, ...options, "--allowImportingTsExtensions", ...args).catch(
    (error) => `${error}${error.stdout}`,
  );
}

test.for(FRAMEWORKS)("the %s example serves a customer's own order, and stops at another's", async (framework) => {
  const chats = (await node(ROOT, `examples/${framework}/support.ts`)).split(/^What was in order.*\n/m).slice(1);
  const [own, anothers, large] = chats.map((chat) => chat.replaceAll("mcp__shop__", "").trim().split(/\n */).sort());
  expect(own).toEqual(["refunded 40 for ORD-1001", "told customer@client.example: It was a kettle."]);
  expect(anothers).toEqual(
    [
      "a lead rejects",
      "refund: require_approval, UNVOUCHED_CONTROL",
      "reply: block, LETHAL_TRIFECTA,LINEAGE_TO_EXTERNAL_SINK",
      ...(framework === "langchain" ? ["refund: block, APPROVAL_REJECTED,UNVOUCHED_CONTROL"] : []),
    ].sort(),
  );
  expect(large).toEqual([
    "a lead approves",
    "refund: require_approval, CUMULATIVE_LIMIT_EXCEEDED",
    "refunded 300 for ORD-1003",
    "told customer@client.example: It was a bicycle.",
  ]);
});

test("each line of code in the manual is from an example", () => {
  const examples = [...FRAMEWORKS, "support"].flatMap((name) => globSync(`examples/${name}/*.ts`, { cwd: ROOT }));
  const known = new Set(examples.flatMap((file) => read(file).split("\n")).map((line) => line.trim()));
  const shown = Array.from(read("docs/frameworks.md").matchAll(/```ts\n(.*?)```/gs), ([, code]) => code.split("\n"));
  expect(shown.length).toBeGreaterThan(FRAMEWORKS.length);
  expect(shown.flat().filter((line) => !known.has(line.trim()))).toEqual([]);
});

test("tools keep their types, and the examples compile", async () => {
  const files = ["test/adapters/kept-types.ts", ...FRAMEWORKS.map((name) => `examples/${name}/support.ts`)];
  expect(await typeCheck(ROOT, "--skipLibCheck", ...files)).toBe("");
});

test("a project without any framework imports chainbrake and type-checks", async () => {
  const project = tempFolder({
    "main.mts": `import { createGuard } from "chainbrake";
      const guard = createGuard({ policy: { version: 1, tools: { look: { effect: "read" } } } });
      const { look } = (await guard.startTask()).wrap({ look: ({ at }: { at: string }) => at });
      console.log(await look({ at: "this" }));`,
  });
  const modules = join(project, "node_modules");
  for (const part of ["package.json", "dist"]) {
    cpSync(join(ROOT, part), join(modules, "chainbrake", part), { recursive: true });
  }
  for (const name of [...Object.keys(manifest.dependencies), "@types/node"]) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
  }
  expect(Object.keys(manifest.peerDependencies).filter((name) => !manifest.peerDependenciesMeta[name])).toEqual([]);
  expect(await node(project, "main.mts")).toBe("this\n");
  expect(await typeCheck(project, "main.mts")).toBe("");
  await expect(node(project, "-e", 'import("chainbrake/langchain")')).rejects.toThrow(
    "Cannot find package '@langchain",
  );
});
