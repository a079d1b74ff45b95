/** Tools that take paths and URLs as plain arguments. */
import { fields, texts } from "../facts/fields.ts";
import { readFile, writeFile } from "./files.ts";
import { fetchFrom } from "./network.ts";
import { type Args, described, type PackTool } from "./types.ts";

export const given = (args: Args, ...names: string[]): string[] => texts(fields(args, names));

export const readsFiles = (...names: string[]): PackTool =>
  described("read", (args, activity) => {
    activity.returns.add("private");
    for (const path of given(args, ...names)) readFile(activity, path);
  });

export const writesFile = (pathName: string, ...textNames: string[]): PackTool =>
  described("write", (args, activity) => {
    activity.changes = "write";
    const text = given(args, ...textNames).join("\n");
    for (const path of given(args, pathName)) writeFile(activity, path, { text });
  });

export const fetchesUrl = (name: string): PackTool => ({
  labels: { effect: "read", to: [name], result: { returns: ["untrusted"] } },
  describe(args, activity) {
    for (const url of given(args, name)) fetchFrom(activity, url.trim());
    // A page on this machine may show what anyone sent to it.
    activity.returns.add("untrusted");
  },
});
