import { writeFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { ChainbrakeError } from "../../errors.ts";
import { dbOption } from "../options.ts";
import { print } from "../terminal.ts";

const HELP = `
Example:
  chainbrake export --db chainbrake.db --task t-1 --out task.json
  chainbrake export --db chainbrake.db --public-key --out ledger.pub`;

interface ExportFlags {
  db: string;
  task?: string;
  tenant?: string;
  publicKey?: true;
  out?: string;
}

async function exported({ db, task, tenant, publicKey }: ExportFlags): Promise<string> {
  const { exportBundle, ledgerPublicKey } = await import("../../evidence/bundle.ts");
  if (publicKey) return ledgerPublicKey(db);
  if (task === undefined) throw new ChainbrakeError("INVALID_USAGE", "export needs --task or --public-key.");
  return `${JSON.stringify(await exportBundle(db, { task, tenant }))}\n`;
}

export function register(program: Command): void {
  program
    .command("export")
    .description("write a signed bundle of one task, which can be verified offline")
    .addOption(dbOption())
    .option("--task <id>", "the task")
    .option("--tenant <name>", "its tenant, where several have a task of that id")
    .addOption(new Option("--public-key", "write the key that checks this ledger's bundles").conflicts("task"))
    .option("-o, --out <file>", "a new file to write to (default: standard output)")
    .addHelpText("after", HELP)
    .action(async (flags: ExportFlags) => {
      const text = await exported(flags);
      if (flags.out === undefined) return print(text);
      try {
        writeFileSync(flags.out, text, { flag: "wx", mode: flags.publicKey ? 0o644 : 0o600 });
      } catch (cause) {
        throw new ChainbrakeError("INVALID_USAGE", `cannot write ${flags.out}: ${(cause as Error).message}`, { cause });
      }
    });
}
