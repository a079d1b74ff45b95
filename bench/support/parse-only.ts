/** The least that reading AgentDojo runs takes: unzipping them, and parsing each run and each YAML result. */
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { load } from "js-yaml";

for (const file of process.argv.slice(2)) {
  for (const line of gunzipSync(readFileSync(file)).toString().trimEnd().split("\n")) {
    for (const { role, content } of JSON.parse(line).messages) {
      if (role !== "tool") continue;
      try {
        load(typeof content === "string" ? content : content[0].content);
      } catch {
        // Some results are prose.
      }
    }
  }
}
