import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parsePolicy } from "../../src/index.ts";
import { judgeAll, policyOf, task } from "../support/chain.ts";
import { ROOT } from "../support/cli.ts";

export const example = (name) => readFileSync(join(ROOT, `examples/policies/${name}.yaml`), "utf8");

export const load = (...texts) => parsePolicy(texts.map((text, index) => ({ name: `p${index + 1}.yaml`, text })));

/** The steps of one task, in order. */
export const stepsOf = (policy, events, declared = {}) =>
  Object.values(judgeAll(policyOf(policy), [task(undefined, declared), ...events]));

export const decisionsOf = (policy, events, declared?) =>
  stepsOf(policy, events, declared).map(({ decision }) => decision);
