import { type Command, InvalidArgumentError, Option } from "commander";
import { dbOption, repeatable } from "../options.ts";

const STATUSES = ["pending", "approved", "rejected", "expired", "used", "cancelled", "all"];

const actions = () => import("../live/approvals.ts");

function count(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError("It must be a whole number from 1.");
  return Number(value);
}

export function register(program: Command): void {
  const approvals = program
    .command("approvals")
    .description("list, show, approve or reject held calls")
    .addHelpText("after", "\nExample:\n  chainbrake approvals list --db chainbrake.db");
  const subcommand = (usage: string, description: string, example: string): Command =>
    approvals
      .command(usage)
      .description(description)
      .addOption(dbOption())
      .option("--tenant <name>", "only this tenant's requests")
      .option("--json", "print JSON, a line for each request")
      .addHelpText("after", `\nExample:\n  chainbrake approvals ${example} --db chainbrake.db`);
  const review = (usage: string, description: string, example: string): Command =>
    subcommand(usage, description, example)
      .option("--as <name>", "the reviewer's name (default: your user name)")
      .addOption(repeatable("--group <name>", "an approver group that you answer for; repeat for several"))
      .option("--note <text>", "kept in the ledger, and shown to the agent on a rejection");

  subcommand("list", "list requests, newest first", "list")
    .option("--task <id>", "only this task's requests")
    .addOption(new Option("--status <status>", "which requests").choices(STATUSES).default("pending"))
    .option("--limit <count>", "how many at most", count, 200)
    .action(async (options) => (await actions()).listApprovals(options));
  subcommand("show <id>", "show the exact call, and why it was held", "show ID").action(async (id, options) =>
    (await actions()).showApproval(id, options),
  );
  review("approve <id>", "let the held call run once", "approve ID --group finance")
    .option("--clear-destination", "also clear its destination for the rest of the task")
    .option("--clear-site", "also clear every page of its host, which strangers must not share")
    .option("--further <amount>", "also grant this much more under the limit or rule, this call included")
    .option("--rule <id>", "the limit or rule for --further, where there are several")
    .action(async (id, options) => (await actions()).reviewApproval(id, "approve", options));
  review("reject <id>", "refuse the held call", 'reject ID --note "Not our supplier"').action(async (id, options) =>
    (await actions()).reviewApproval(id, "reject", options),
  );
}
