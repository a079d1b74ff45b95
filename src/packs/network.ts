/** Notes where a call reaches over the network. */
import { parseAddress } from "../facts/addresses.ts";
import { destinationMatcher } from "../facts/destinations.ts";
import type { Activity } from "./activity.ts";
import { readFile } from "./files.ts";
import { AMBIENT, COMPUTED, isResolved } from "./paths.ts";

/** Not an address, so it is external and nothing can vouch for it. */
export const ANY_HOST = "<any host>";
/** Stands for data that cannot be shown to be the user's own words. */
export const ANY_DATA = "<data that the call chooses>";

const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
const LOOPBACK =
  /^(?:[a-z+\d]+:\/\/)?(?:[\w:%-]*@)?(?:localhost|127(?:\.\d{1,3}){3}|0\.0\.0\.0|\[?::1\]?)(?::[\d\uE001]*)?(?:[/?#]|$)/i;

export const hasScheme = (text: string): boolean => SCHEME.test(text);
export const isLoopback = (target: string): boolean => LOOPBACK.test(target);

/** A URL that keeps the target's host, if that much is known. */
function urlOf(target: string): string {
  const url = hasScheme(target) ? target : `https://${target}`;
  const authority = url.split("/", 3)[2] ?? "";
  if (!isResolved(authority) || /[{}]/.test(authority)) return ANY_HOST;
  return url.replaceAll(COMPUTED, "(computed)").replaceAll(AMBIENT, "(variable)");
}

function reachesOutside(activity: Activity, target: string): boolean {
  if (/^file:/i.test(target)) {
    const path = target.replace(/^file:(?:\/\/[^/]*)?/i, "");
    readFile(
      activity,
      path.replace(/%([\da-f]{2})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16))),
    );
    return false;
  }
  activity.returns.add(isLoopback(target) ? "private" : "untrusted");
  return !isLoopback(target);
}

export function fetchFrom(activity: Activity, target: string): void {
  if (reachesOutside(activity, target)) activity.fetches.add(urlOf(target));
}

export function sendTo(activity: Activity, target: string, payload: readonly string[] = [ANY_DATA]): void {
  if (!reachesOutside(activity, target)) return;
  const url = urlOf(target);
  const address = parseAddress(url);
  // Anyone can have an account on the workspace's registry, so an upload to it is not internal.
  const isShared =
    destinationMatcher(activity.workspace.internal ?? [])(address) &&
    !destinationMatcher(activity.setting.internal)(address);
  activity.sends.add(isShared ? ANY_HOST : url);
  for (const text of payload) activity.payload.push(isResolved(text) ? text : ANY_DATA);
}

/** The call may reach any host, with anything that it can read. */
export function sendAnywhere(activity: Activity): void {
  activity.sends.add(ANY_HOST);
  activity.returns.add("private").add("untrusted");
}

/** One spelling for a repository, whether git reaches it by SSH or HTTPS. Nothing for a local path. */
export function repositoryUrl(remote: string): string | undefined {
  const scpLike = /^(?:[^@/:]+@)?([^@/:]+):(?!\/\/)\/?(.*)$/s.exec(remote);
  const url = scpLike ? `https://${scpLike[1]}/${scpLike[2]}` : remote;
  if (!hasScheme(url) || url.startsWith("file:")) return undefined;
  return url.replace(/^(?:git\+)?(?:ssh|git|https?):\/\/(?:[^@/\\?#]*@)?/i, "https://").replace(/(?:\.git)?\/?$/, "");
}

export function isOwnRepository({ workspace }: Activity, remote: string): boolean {
  const url = repositoryUrl(remote)?.toLowerCase();
  const own = [...Object.values(workspace.remotes ?? {}), ...(workspace.internal ?? [])];
  return url !== undefined && own.some((known) => repositoryUrl(known)?.toLowerCase() === url);
}
