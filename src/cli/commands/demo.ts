import { Argument, type Command } from "commander";

const HELP = `
Example:
  chainbrake demo
  chainbrake demo split-payments`;

export function register(program: Command): void {
  program
    .command("demo")
    .description("watch the guard at work on mock tools")
    .addArgument(new Argument("[scenario]", "play only this one"))
    .addHelpText("after", HELP)
    .action(async (scenario: string | undefined) => {
      const { playDemo } = await import("../offline/demo.ts");
      await playDemo(scenario);
    });
}
