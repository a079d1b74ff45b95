/** Splits a program's arguments as getopt does. */
export interface Parsed {
  options: [name: string, value: string][];
  operands: string[];
  has(names: string): boolean;
  values(names: string): string[];
}

const lists = new Map<string, ReadonlySet<string>>();

/** Whether a name is in a list written with spaces. Each list is split once, when it is first needed. */
export function among(names: string, name: string): boolean {
  const set = lists.get(names) ?? new Set(names.trim().split(/\s+/));
  lists.set(names, set);
  return set.has(name) && name !== "";
}

/** `valued` lists the options that take a value. With `leading`, the first operand ends the options. */
export function parseOptions(args: readonly string[], valued = "", leading = false): Parsed {
  const options: Parsed["options"] = [];
  let operands: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    const isOption = arg.length > 1 && arg.startsWith("-");
    if (arg === "--" || (leading && !isOption)) {
      operands = operands.concat(args.slice(isOption ? index + 1 : index));
      break;
    }
    if (!isOption) operands.push(arg);
    else if (among(valued, arg)) options.push([arg, args[++index] ?? ""]);
    else if (arg.startsWith("--")) {
      const equals = arg.indexOf("=");
      options.push(equals < 0 ? [arg, ""] : [arg.slice(0, equals), arg.slice(equals + 1)]);
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = `-${arg[at]}`;
        const takesValue = among(valued, name);
        options.push([name, takesValue ? arg.slice(at + 1) || (args[++index] ?? "") : ""]);
        if (takesValue) break;
      }
    }
  }
  const values = (names: string): string[] => options.filter(([name]) => among(names, name)).map(([, value]) => value);
  return { options, operands, values, has: (names) => values(names).length > 0 };
}
