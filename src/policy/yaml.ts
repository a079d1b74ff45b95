import { Composer, type CST, type Document, Lexer, type LineCounter, Parser, YAMLParseError } from "yaml";

/** Above the nesting that any reader accepts. The library's own guard comes after gigabytes have been spent. */
const MAX_OPEN_NODES = 200;

/** What comes along when a file is copied from a page or a chat. The parser's words for these mislead. */
const PASTED: readonly [RegExp, string][] = [
  [/^\s*```/, "this line is a Markdown fence; remove it"],
  [/^\s*\/[/*]/, "a comment starts with #, not with // or /*"],
  [/[\u00a0\u2000-\u200b\u202f]/, "this line holds a no-break or other special space; type a plain one"],
];

export function pastingFault(text: string, line: number): string | undefined {
  const written = text.split("\n", line).at(-1) ?? "";
  return PASTED.find(([sign]) => sign.test(written))?.[1];
}

/** As the library's `parseDocument`, but it stops reading where the text nests too deeply. */
export function parseYaml(text: string, lineCounter: LineCounter, uniqueKeys: boolean): Document {
  const parser = new Parser(lineCounter.addNewLine);
  const tokens: CST.Token[] = [];
  const isTooDeep = (): boolean => parser.stack.length > MAX_OPEN_NODES;
  lineCounter.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (isTooDeep()) break;
  }
  const { offset } = parser;
  const tooDeep = isTooDeep() && new YAMLParseError([offset, offset], "RESOURCE_EXHAUSTION", "it is nested too deeply");
  tokens.push(...parser.end());

  const composer = new Composer({ uniqueKeys, merge: true, logLevel: "error" });
  const [document, second] = composer.compose(tokens, true, text.length) as Iterable<Document.Parsed>;
  const { errors } = document as Document;
  if (tooDeep) errors.unshift(tooDeep);
  if (second)
    errors.push(new YAMLParseError([second.range[0], second.range[1]], "MULTIPLE_DOCS", "it has several documents"));
  return document as Document;
}
