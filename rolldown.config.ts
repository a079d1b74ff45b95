import { defineConfig } from "rolldown";
import manifest from "./package.json" with { type: "json" };

const peers = Object.keys((manifest as { peerDependencies?: object }).peerDependencies ?? {});
const isPeer = (id: string): boolean => peers.some((name) => id === name || id.startsWith(`${name}/`));
const isPackage = (id: string): boolean => /^[@a-z]/.test(id);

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
  // The command line carries its dependencies: a hook starts a process for every call.
  {
    input: { bin: "src/cli/bin.ts" },
    platform: "node",
    external: isPeer,
    output: { dir: "dist", chunkFileNames: "cli/[name]-[hash].js" },
  },
]);
