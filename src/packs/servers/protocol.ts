/** What MCP itself can bring to a model, beside the results of tools. The proxy includes this pack. */
import { given } from "../file-tools.ts";
import { fetchFrom } from "../network.ts";
import { described, each, type Pack } from "../types.ts";

const FETCHED = /^(?:https?|file):/i;

export const mcp: Pack = {
  server: "mcp",
  tools: {
    "resources/read": described("read", (args, activity) => {
      activity.returns.add("private").add("untrusted");
      for (const uri of given(args, "uri")) if (FETCHED.test(uri.trim())) fetchFrom(activity, uri.trim());
    }),
    ...each(
      "prompts/get tasks/result",
      described("read", (_, activity) => activity.returns.add("private").add("untrusted")),
    ),
    // A log message outside any call, and a list that holds a changed definition.
    ...each(
      "notifications/message tools/list",
      described("read", (_, activity) => activity.returns.add("untrusted")),
    ),
  },
};
