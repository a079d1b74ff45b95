/** Arguments and outputs as a person reads them: whole, and without JSON's escapes. */
import { Text } from "./text.tsx";

/** A value with more parts is shown as one text, which the browser lays out far faster. */
const MOST_PARTS = 500;
const MOST_LEVELS = 4;

const isNested = (value: unknown): value is object => typeof value === "object" && value !== null;
const partsOf = (value: unknown): number =>
  isNested(value) ? Object.values(value).reduce<number>((sum, part) => sum + partsOf(part), 1) : 1;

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
