/**
 * Globs over tool names and arguments. Arguments are an attacker's text, and glob libraries compile to regular
 * expressions that backtrack on it. Here no wildcard is tried twice, so time is linear in the text.
 */
import { MAX_GLOB_ALTERNATIVES } from "./bounds.ts";

export type Matcher = (text: string) => boolean;

export const isGlob = (pattern: string): boolean => /[*?]|\[.+\]|\{.*,.*\}/.test(pattern);

/** Throws a RangeError when there are too many alternatives. */
function expandBraces(pattern: string, found: string[] = []): string[] {
  const group = /\{([^{}]*,[^{}]*)\}/.exec(pattern);
  if (!group?.[1]) found.push(pattern);
  else {
    const [before, after] = [pattern.slice(0, group.index), pattern.slice(group.index + group[0].length)];
    for (const choice of group[1].split(",")) expandBraces(before + choice + after, found);
  }
  if (found.length > MAX_GLOB_ALTERNATIVES) throw new RangeError(`over ${MAX_GLOB_ALTERNATIVES} alternatives`);
  return found;
}

/** One text that the pattern matches. */
export function sampleOf(pattern: string): string {
  const [first = pattern] = expandBraces(pattern);
  return first.replace(/\*+|\?|\[([!^]?)([^\]\\]+)\]/g, (_, negated, members) =>
    members ? (negated ? "~" : members[0]) : "x",
  );
}

const fixedWidth = (piece: string): string =>
  piece.replace(/\[([!^]?)([^\]\\]+)\]|[\\^$.+?()[\]{}|]/g, (token, negated, members) => {
    if (members) return `[${negated ? "^" : ""}${members}]`;
    return token === "?" ? "." : `\\${token}`;
  });

/** Each piece between stars takes its leftmost match, which a lookahead makes final. */
function wildcard(pattern: string, flags: string): RegExp {
  const [first, ...pieces] = pattern.split(/\*+/).map(fixedWidth);
  const last = pieces.pop();
  const middle = pieces.map((piece, index) => `(?=(.*?${piece}))(?:\\${index + 1})`).join("");
  return new RegExp(`^${first}${middle}${last === undefined ? "" : `.*${last}`}$`, flags);
}

/** Tool names are not paths: `*` matches anything, and letter case counts. */
export function nameMatcher(patterns: readonly string[]): Matcher {
  // Every new name meets every glob, and the literal start turns nearly all away without running a pattern.
  const globs = patterns
    .filter(isGlob)
    .flatMap((pattern) => expandBraces(pattern))
    .map((one) => ({ start: one.replace(/[*?[].*/s, ""), glob: wildcard(one, "s") }));
  const exact = new Set(patterns);
  return (name) => exact.has(name) || globs.some(({ start, glob }) => name.startsWith(start) && glob.test(name));
}

const URL_SCHEME = /^[a-z][a-z\d+.-]+:\/\//i;

/** The segments of a path or URL, with `.` and `..` resolved. An absolute path starts with an empty one. */
function segmentsOf(path: string): string[] {
  const segments: string[] = [];
  for (const [index, segment] of path.split(/[/\\]/).entries()) {
    const last = segments.at(-1);
    if (segment === "." || (segment === "" && index > 0) || (segment === ".." && last === "")) continue;
    if (segment === ".." && last !== undefined && last !== "..") segments.pop();
    else segments.push(segment);
  }
  return segments;
}

function normalise(value: string): string[] {
  const text = value.trim().normalize("NFC");
  const url = URL_SCHEME.test(text) ? URL.parse(text) : null;
  if (!url) return segmentsOf(text);
  // The parser has resolved the path. A ".." that is left is in the query, and must not climb over the host.
  return url.href.split("/").filter(Boolean);
}

/** `undefined` stands for `**`. On a mismatch only the latest `**` takes another segment. */
function matchSegments(globs: readonly (RegExp | undefined)[], segments: readonly string[]): boolean {
  let [glob, segment, star, resume] = [0, 0, -1, 0];
  while (segment < segments.length) {
    if (glob < globs.length && !globs[glob]) [star, resume] = [glob++, segment];
    else if (globs[glob]?.test(segments[segment] ?? "")) [glob, segment] = [glob + 1, segment + 1];
    else if (star < 0) return false;
    else [glob, segment] = [star + 1, ++resume];
  }
  return globs.slice(glob).every((rest) => !rest);
}

function oneValueMatcher(pattern: string): (text: string, segments: string[]) => boolean {
  if (pattern.includes("/")) {
    const globs = segmentsOf(pattern).map((segment) => (segment === "**" ? undefined : wildcard(segment, "is")));
    return (_, segments) => matchSegments(globs, segments);
  }
  const glob = wildcard(pattern, "is");
  // Text with spaces may be a command or a query, which resolving as a path would mangle.
  return (text, segments) => glob.test(segments.join("/")) || (/\s/.test(text) && glob.test(text));
}

/** For arguments. In a pattern with a slash `*` stays within a segment; in any other it matches anything. */
export function valueMatcher(patterns: readonly string[]): Matcher {
  const matchers = patterns.flatMap((pattern) => expandBraces(pattern.normalize("NFC"))).map(oneValueMatcher);
  return (text) => {
    const segments = normalise(text);
    return matchers.some((matches) => matches(text, segments));
  };
}
