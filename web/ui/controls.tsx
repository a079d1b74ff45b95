import { Search } from "lucide-react";
import { useEffect, useId, useState } from "react";

const TYPING_PAUSE_MS = 250;

interface ChoiceProps<Value> {
  label: string;
  /** Each value with its wording. */
  options: readonly (readonly [Value, string])[];
  value: Value;
  onChange(value: Value): void;
}

export function Segments<Value extends string>({ label, options, value, onChange }: ChoiceProps<Value>) {
  const name = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={label}>
      {options.map(([option, words]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {words}
        </label>
      ))}
    </div>
  );
}

export function Select({ label, options, value, onChange }: ChoiceProps<string>) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {options.map(([option, words]) => (
        <option key={option} value={option}>
          {words}
        </option>
      ))}
    </select>
  );
}

export function SearchBox({ label, value, onChange }: Omit<ChoiceProps<string>, "options">) {
  const [typed, setTyped] = useState<string>();
  if (typed === value) setTyped(undefined);
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(onChange, TYPING_PAUSE_MS, typed);
    return () => clearTimeout(timer);
  }, [typed, onChange]);
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={1000}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
      />
    </div>
  );
}
