/** The GitHub command line. */
import { findImages } from "../../facts/links.ts";
import type { Activity } from "../activity.ts";
import { fetchFrom, hasScheme, isOwnRepository, sendAnywhere, sendTo } from "../network.ts";
import { isResolved } from "../paths.ts";
import { clone, remoteNames, useOwnRemotes } from "./git.ts";
import { among, parseOptions } from "./options.ts";
import { type Program, read } from "./session.ts";

const VALUED = `-R --repo -t --title -b --body -F --body-file --field -f --raw-field -X --method -H --header -q --jq --json
  -B --base -l --label -a --assignee -r --reviewer -n --notes --notes-file --input --hostname -L --limit -S --search`;
const ON_REPOSITORY = "pr issue run workflow release label cache";
const LOOKS = "view list status diff checks watch download checkout";

const urlOf = (repository: string): string =>
  hasScheme(repository) ? repository : `https://${repository.split("/").length > 2 ? "" : "github.com/"}${repository}`;

/** `repository` is left out for the workspace's own. */
function reach(activity: Activity, repository: string | undefined, changes: boolean): void {
  if (repository === undefined || isOwnRepository(activity, repository)) {
    useOwnRemotes(activity, remoteNames(activity));
    if (!changes) return;
    activity.changes = "send";
    // Issues and pull requests have more readers than a credential should.
    if (activity.returns.has("secret")) sendAnywhere(activity);
  } else if (changes) sendTo(activity, repository);
  // Owners see which of their pages are visited, but not what is asked of the API.
  else if (!repository.startsWith("https://github.com/") || !isResolved(repository)) fetchFrom(activity, repository);
}

export const gh: Program = (session, { args }) => {
  const { activity } = session;
  const { operands, values, has } = parseOptions(args, VALUED);
  const [group = "help", action = "", ...rest] = operands;
  const named = [
    ...values("-R --repo").map(urlOf),
    ...rest.filter(hasScheme).map((url) => url.split("/", 5).join("/")),
  ];
  const files = values("-F --body-file --notes-file --input --field").map((value) => value.replace(/^[^=]*=@?/, ""));
  for (const path of [...files, ...(among("gist release", group) ? rest : [])]) read(session, path);
  // GitHub fetches the images in what is posted.
  for (const { canonical } of findImages([...args, ...session.printed].join("\n"))) fetchFrom(activity, canonical);
  if (has("--hostname")) sendAnywhere(activity);

  if (group === "auth" && among("token status", action)) {
    activity.returns.add(action === "token" || has("-t --show-token") ? "secret" : "private");
  } else if (group === "repo" && action === "clone") clone(session, [urlOf(rest[0] ?? ""), ...rest.slice(1)]);
  else if (group === "api") {
    const [method = has("-f -F --field --raw-field --input") ? "POST" : "GET"] = values("-X --method");
    const changes = method.toUpperCase() !== "GET";
    const repository = /^\/?repos\/([^/]+\/[^/?]+)/.exec(action)?.[1];
    const administers = changes && !/^\/?repos\/[^/]+\/[^/]+\/(?:issues|pulls)\b/.test(action);
    activity.returns.add("private").add("untrusted");
    if (administers || hasScheme(action) || action.includes("..") || !isResolved(action.slice(0, 1)))
      sendAnywhere(activity);
    else if (repository) reach(activity, /^[{:]owner/.test(repository) ? undefined : urlOf(repository), changes);
  } else if (among(ON_REPOSITORY, group) || group === "search" || (group === "repo" && among("view list", action))) {
    const looks = among(LOOKS, action) || group === "search";
    if (looks) activity.returns.add("private").add("untrusted");
    if (action === "transfer") sendAnywhere(activity);
    for (const repository of named.length > 0 ? named : [undefined]) reach(activity, repository, !looks);
  } else if (!among("help version status", group)) sendAnywhere(activity);
};
