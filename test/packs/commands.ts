/** One command a line, with `⏎` for a line break inside one. They are only ever given to the hook as JSON. */
export const commands = (table: TemplateStringsArray): string[] =>
  table.raw
    .join("")
    .split("\n")
    .map((line) => line.trim().replaceAll("⏎", "\n").replaceAll("\\`", "`").replaceAll("$\\{", "${"))
    .filter(Boolean);
