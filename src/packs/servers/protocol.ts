/** What MCP itself can bring to a model, beside the results of tools. The proxy includes this pack. */
import { given } from "../file-tools.ts";
import { fetchFrom } from "../network.ts";
import { described, each, type Pack, type PackTool } from "../types.ts";

const FETCHED = /^(?:https?|file):/i;

/** A server may fetch an address that it is given. */
const readsFrom = (name: string): PackTool =>
  described("read", (args, activity) => {
    activity.returns.add("private").add("untrusted");
    for (const uri of given(args, name)) if (FETCHED.test(uri.trim())) fetchFrom(activity, uri.trim());
  });

export const mcp: Pack = {
  server: "mcp",
  tools: {
    ...each("resources/read tasks/result", readsFrom("uri")),
    "prompts/get": readsFrom("arguments"),
    // A log message outside any call, and a list that holds a changed definition.
    ...each(
      "notifications/message tools/list",
      described("read", (_, activity) => activity.returns.add("untrusted")),
    ),
  },
};
