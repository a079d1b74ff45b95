import { statSync } from "node:fs";

const POLL_MS = 400;

/** Changes when a file is saved, replaced, removed, or reached through a link that has turned. */
export function stampOf(paths: readonly string[]): string {
  const stamps = paths.map((path) => {
    try {
      const { ino, size, ctimeMs } = statSync(path);
      return `${ino} ${size} ${ctimeMs}`;
    } catch {
      return "unreadable";
    }
  });
  return stamps.join();
}

/**
 * Calls `onChange` when the files differ from `stamp` and have stopped changing, since the first half of a policy may
 * be a valid, looser one. Node's watchers would miss a save made while the policy was loading.
 */
export function watchFiles(paths: readonly string[], stamp: string, onChange: () => void): NodeJS.Timeout {
  let [loaded, previous] = [stamp, stamp];
  return setInterval(() => {
    const current = stampOf(paths);
    if (current === previous && current !== loaded) {
      loaded = current;
      onChange();
    }
    previous = current;
  }, POLL_MS).unref();
}
