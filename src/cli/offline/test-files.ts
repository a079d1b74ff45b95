import { isNode, LineCounter } from "yaml";
import { type Case, type Path, parseCases, runCase } from "../../analysis/cases.ts";
import { ChainbrakeError } from "../../errors.ts";
import { readText } from "../../files/read-text.ts";
import { parseYaml, pastingFault } from "../../policy/yaml.ts";
import { stepLines } from "../render/chain.ts";
import { clipped, joinLines, number } from "../render/text.ts";
import { bold, dim, green, print, red } from "../terminal.ts";
import { loadPolicy } from "./read-inputs.ts";

/** About 8,000 cases. Parsing takes a hundred times the size of the file in memory. */
const MAX_CASES_BYTES = 4 * 1024 * 1024;
const MAX_ALIASES = 10_000;

/** JSON is read as the YAML that it is, so that both have lines. */
function readCases(file: string): Case[] {
  const lineCounter = new LineCounter();
  const text = readText(file, "INVALID_USAGE", MAX_CASES_BYTES).replace(/\r\n?/g, "\n");
  const document = parseYaml(text, lineCounter, true);
  const placeAt = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}`;
  const placeOf = (path: Path): string => {
    const node = document.getIn(path, true);
    return isNode(node) || path.length === 0 ? placeAt(isNode(node) ? node.range?.[0] : 0) : placeOf(path.slice(0, -1));
  };
  const [fault] = document.errors;
  let value: unknown;
  try {
    if (fault) throw fault;
    value = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    const pasted = fault && pastingFault(text, lineCounter.linePos(fault.pos[0]).line);
    const tabs = /^\t/m.test(text) ? " (YAML is indented with spaces, not tabs)" : "";
    const cause = pasted ?? (error as Error).message + tabs;
    throw new ChainbrakeError("INVALID_USAGE", `${placeAt(fault?.pos[0])}: not valid YAML or JSON: ${cause}`);
  }
  return parseCases(value, placeOf);
}

export async function testFiles(files: string[], policyFiles: string[]): Promise<void> {
  const policy = loadPolicy(policyFiles);
  const cases = files.flatMap(readCases);
  let failed = 0;
  for (const labelled of cases) {
    const { chains, faults } = runCase(policy, labelled);
    const name = clipped(labelled.name, 200);
    if (faults.length === 0) {
      await print(`${green("✔")} ${name}\n`);
      continue;
    }
    failed++;
    process.exitCode = 1;
    await print(
      joinLines([
        `${red("✖")} ${bold(name)}  ${dim(clipped(labelled.place, 200))}`,
        ...faults.map((fault) => `  ${red(clipped(fault, 400))}`),
        "",
        ...chains.flatMap((chain) => [...stepLines(chain), ""]),
      ]),
    );
  }
  await print(`\n${number(cases.length - failed)} passed, ${number(failed)} failed\n`);
}
