const MS_PER_UNIT: Record<string, number> = { ms: 1, s: 1e3, m: 60e3, h: 3600e3, d: 86_400e3, w: 604_800e3 };

export const DURATION = /^(\d{1,9}(?:\.\d{1,3})?) ?(ms|s|m|h|d|w)$/;

/** Milliseconds in a duration such as `90s` or `24h`, or `undefined` if it is not one or is zero. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ""] = DURATION.exec(text) ?? [];
  return Math.round(Number(amount) * (MS_PER_UNIT[unit] ?? 0)) || undefined;
}
