const numbers = new Intl.NumberFormat("en-US");
const relative = new Intl.RelativeTimeFormat("en", { style: "long" });
const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export const number = (value: number): string => numbers.format(value);
export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const moment = (at: number | string): string => moments.format(new Date(at));
export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Groups the digits of an exact decimal, which a float would round. */
export function amount(decimal: string): string {
  return decimal.replace(/^\d+/, (whole) => numbers.format(BigInt(whole)));
}

export function ago(at: number | string, now: number): string {
  const age = now - new Date(at).getTime();
  const [unit, size] = UNITS.find(([, size]) => Math.abs(age) >= size) ?? [];
  return unit ? relative.format(-Math.trunc(age / size), unit) : "just now";
}

export function timeLeft(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes >= 120) return `${Math.floor(minutes / 60)} h left`;
  return minutes >= 2 ? `${minutes} min left` : `${Math.max(0, Math.ceil(ms / 1000))} s left`;
}
