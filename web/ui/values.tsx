/** Arguments and outputs as a person reads them: whole, and without JSON's escapes. */
import { Text } from "./text.tsx";

/** A value with more parts is shown as one text, which the browser lays out far faster. */
const MOST_PARTS = 500;
const MOST_LEVELS = 4;

const isNested = (value: unknown): value is object => typeof value === "object" && value !== null;
const partsOf = (value: unknown): number =>
  isNested(value) ? Object.values(value).reduce<number>((sum, part) => sum + partsOf(part), 1) : 1;

/** About as many lines as leave room for something else on a screen. */
const MOST_LINES = 12;
const LINE_LENGTH = 40;

function linesOf(value: unknown): number {
  if (isNested(value))
    return Object.entries(value).reduce((sum, [name, part]) => sum + linesOf(name) - 1 + linesOf(part), 0) || 1;
  const text = String(value);
  return text.split("\n").length + Math.floor(text.length / LINE_LENGTH);
}

export const isLong = (value: unknown): boolean => linesOf(value) > MOST_LINES;

export function Value({ value, level = 0 }: { value: unknown; level?: number }) {
  if (value === "") return <i className="quiet">empty text</i>;
  const entries = isNested(value) ? Object.entries(value) : [];
  if (entries.length === 0 || level === MOST_LEVELS || partsOf(value) > MOST_PARTS) {
    const isText = typeof value === "string";
    return (
      <span className={isText ? "verbatim" : "verbatim literal"}>
        <Text mono>{isText ? value : JSON.stringify(value)}</Text>
      </span>
    );
  }
  // A long text must not bury the short arguments after it, such as a recipient.
  if (!Array.isArray(value)) entries.sort(([, a], [, b]) => Number(isLong(a)) - Number(isLong(b)));
  return (
    <dl className="values">
      {entries.map(([name, part], index) => (
        <div key={name}>
          <dt>{Array.isArray(value) ? `${index + 1}.` : <Text>{name}</Text>}</dt>
          <dd>
            <Value value={part} level={level + 1} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
