import { type Command, Option } from "commander";
import { MAX_EVENT_BYTES } from "../../bounds.ts";
import {
  DEFAULT_HOST,
  DEFAULT_MAX_BODY_BYTES,
  DEFAULT_PORT,
  DEFAULT_REQUESTS_PER_SECOND,
} from "../../server/defaults.ts";
import { dbOption, policyOption, repeatable, wholeNumber } from "../options.ts";

const HELP = `
The policy is read again when its files change, and on SIGHUP. Logs are JSON lines on standard error.

Example:
  chainbrake token create --db chainbrake.db --name support --role agent
  chainbrake serve --policy chainbrake.yaml --db chainbrake.db --port ${DEFAULT_PORT}`;

export function register(program: Command): void {
  program
    .command("serve")
    .description("run the guard as an HTTP service, with its console")
    .addOption(policyOption())
    .addOption(dbOption())
    .option("--port <number>", "0 takes any free port", wholeNumber(0, 65_535), DEFAULT_PORT)
    .option("--host <address>", "the address to listen on", DEFAULT_HOST)
    .addOption(repeatable("--allow-host <name>", "a name that the service is reached by; repeat for several"))
    .option("--monitor", "record what would have been stopped, and let it run")
    .option("--approval-lifetime <duration>", "from a request to its last use, such as 15m (default: 1h)")
    .option("--webhook <url>", "announce requests and incidents, signed with CHAINBRAKE_WEBHOOK_SECRET")
    .option("--max-body <bytes>", "the largest request", wholeNumber(1, MAX_EVENT_BYTES), DEFAULT_MAX_BODY_BYTES)
    .option(
      "--rate-limit <number>",
      "requests a second for each token",
      wholeNumber(1, 1e9),
      DEFAULT_REQUESTS_PER_SECOND,
    )
    .addOption(
      new Option("--log-level <level>", "debug adds each allowed event")
        .choices(["debug", "info", "warn", "error"])
        .default("info"),
    )
    .addHelpText("after", HELP)
    .action(async (flags) => (await import("../service/serve.ts")).serve(flags));
}
