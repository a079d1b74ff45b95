import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

const ENOUGH_BYTES = 32 * 1024 * 1024;

/**
 * Over a long input V8 grows its young heap to 130 MB, though a quarter of that is as fast. A running process cannot
 * set the size, so this stops the growth once it is reached.
 */
export function capYoungHeap(): void {
  const timer = setInterval(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
    if (young && young.space_size < ENOUGH_BYTES) return;
    setFlagsFromString("--semi-space-growth-factor=1");
    clearInterval(timer);
  }, 20).unref();
}
