/** Writes the JSON Schema that editors use, from the same schema that checks a policy. */
import { writeFileSync } from "node:fs";
import * as z from "zod";
import { policyFileSchema, policyVersionSchema } from "../src/policy/schema.ts";

export const policyJsonSchema = z.toJSONSchema(
  z.union([policyFileSchema, policyVersionSchema]).meta({ title: "chainbrake policy" }),
  { io: "input", target: "draft-7", reused: "ref" },
);

if (import.meta.main) {
  const path = new URL("../schema/policy.schema.json", import.meta.url);
  writeFileSync(path, `${JSON.stringify(policyJsonSchema, null, 2)}\n`);
}
