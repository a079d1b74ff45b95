import { defineConfig } from "rolldown";
import manifest from "./package.json" with { type: "json" };

const peers = Object.keys((manifest as { peerDependencies?: object }).peerDependencies ?? {});
const isPeer = (id: string): boolean => peers.some((name) => id === name || id.startsWith(`${name}/`));
const isPackage = (id: string): boolean => /^[@a-z]/.test(id);
const RARELY_USED_BY_HOOK = ["js-yaml", "entities/decode"];

export default defineConfig([
  {
    input: {
      index: "src/index.ts",
      "ai-sdk": "src/adapters/ai-sdk.ts",
      "openai-agents": "src/adapters/openai-agents.ts",
      langchain: "src/adapters/langchain.ts",
      "claude-agent-sdk": "src/adapters/claude-agent-sdk.ts",
      temporal: "src/adapters/temporal/index.ts",
      "temporal/workflow": "src/adapters/temporal/workflow.ts",
      opentelemetry: "src/adapters/opentelemetry.ts",
    },
    platform: "node",
    external: isPackage,
    output: { dir: "dist", chunkFileNames: "library/[name]-[hash].js" },
  },
  // The command line carries its dependencies, so that it starts fast.
  {
    input: { bin: "src/cli/bin.ts" },
    platform: "node",
    // prom-client needs the OpenTelemetry API whether or not the user has it.
    external: (id) => isPeer(id) && id !== "@opentelemetry/api",
    output: { dir: "dist", chunkFileNames: "cli/[name]-[hash].js" },
  },
  // A hook starts a process for every call, so it is one script whose compiled code can be kept: see hooks/launch.ts.
  {
    input: { main: "src/hooks/main.ts" },
    platform: "node",
    external: (id) => isPeer(id) || RARELY_USED_BY_HOOK.includes(id),
    preserveEntrySignatures: "allow-extension",
    output: {
      dir: "dist/hook",
      cleanDir: true,
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
      codeSplitting: { groups: [{ name: "main", tags: ["$initial"] }] },
      // ASCII is read faster.
      minify: { codegen: { asciiOnly: true } },
    },
  },
]);
