import type { Command } from "commander";
import { dbOption, duration, policyOption, wholeNumber } from "../options.ts";

const HELP = `
Proxies on one ledger share one task, across restarts, until you run \`chainbrake reset\`.

Example:
  chainbrake proxy --policy chainbrake.yaml --db chainbrake.db -- npx -y @modelcontextprotocol/server-memory
  chainbrake proxy --policy chainbrake.yaml --db chainbrake.db --config servers.json --port 8788`;

export function register(program: Command): void {
  program
    .command("proxy")
    .description("stand in front of MCP servers, and judge their calls as one chain")
    .usage("[options] -- <command...>")
    .argument("[command...]", "starts the server")
    .addOption(policyOption())
    .addOption(dbOption())
    .option("--config <file>", "stand in front of the servers of this mcpServers file")
    .option("--url <url>", "stand in front of this Streamable HTTP server")
    .option("--name <name>", "what the policy calls the server, as in NAME/tool")
    .option("--task <id>", "keep this proxy's chain apart from the shared one")
    .option("--port <number>", "serve Streamable HTTP on loopback, not stdio; 0 takes any port", wholeNumber(0, 65_535))
    .option("--timeout <duration>", "how long a server may be silent on a request (default: 5m)", duration)
    .option("--approval-lifetime <duration>", "from a request to its last use (default: 1h)", duration)
    .option("--monitor", "record what would have been stopped, and let it run")
    .addHelpText("after", HELP)
    .action(async (command, flags) => (await import("../proxy/proxy.ts")).proxy(command, flags));
}
