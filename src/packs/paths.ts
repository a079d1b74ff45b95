/** Paths as text. Nothing here looks at a disk, so links are not followed. */
import { nameMatcher } from "../policy/glob.ts";

/** Stands in a word for text that a command works out as it runs. */
export const COMPUTED = "\uE000";
/** Stands for a variable of the user's own environment. */
export const AMBIENT = "\uE001";
export const NO_ROOT = "/(workspace)";
export const NO_HOME = "/home/(user)";

const GLOB = /[*?[]/;
const MAX_NAME = 255;

export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

export const isResolved = (text: string): boolean => !text.includes(COMPUTED) && !text.includes(AMBIENT);
export const isGlob = (text: string): boolean => GLOB.test(text);
export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const isWithin = (path: string, directory: string): boolean =>
  path === directory || path.startsWith(directory === "/" ? "/" : `${directory}/`);

export function resolvePath(path: string, directory: string, home: string): string {
  const slashed = path.replaceAll("\\", "/").replace(/^(?=[A-Za-z]:\/)/, "/");
  const expanded = slashed.replace(/^~[\w.-]*(?=\/|$)/, () => home);
  const isAbsolute = expanded.startsWith("/") || !isResolved(expanded.slice(0, 1));
  const segments: string[] = [];
  for (const segment of (isAbsolute ? expanded : `${directory}/${expanded}`).split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "." && segment !== "") segments.push(segment);
  }
  return `/${segments.join("/")}`;
}

/** Whether one segment of a path, which may be a glob, can stand for this name. */
export function canName(pattern: string, name: string): boolean {
  if (pattern === name) return true;
  if (!isGlob(pattern) || pattern.length > MAX_NAME) return false;
  // As in a shell, only a dot matches a leading dot.
  if (name.startsWith(".") && !pattern.startsWith(".")) return false;
  try {
    return nameMatcher([pattern])(name);
  } catch {
    // A bad range, which a shell takes literally.
    return false;
  }
}

/** How a path, which may be a glob, stands to a fixed one. Some file systems ignore letter case. */
export function relation(pattern: string, fixed: string): "inside" | "above" | undefined {
  const given = pattern.toLowerCase().split("/").filter(Boolean);
  const wanted = fixed.toLowerCase().split("/").filter(Boolean);
  for (const [index, name] of wanted.entries()) {
    const segment = given[index];
    if (segment === undefined) return "above";
    if (segment === "**") return canName(given.at(-1) ?? "", wanted.at(-1) ?? "") ? "inside" : undefined;
    if (!canName(segment, name)) return undefined;
  }
  return "inside";
}
