/**
 * Tells Python that only reads files and prints. Every import and attribute must be on a list, and the few built-ins
 * that reach anything else must be absent. Strings and comments are held to the same rules, so nothing hides in one.
 */
import { readsSecret } from "./code-signs.ts";
import { anyOf } from "./paths.ts";
import { among } from "./shell/options.ts";

const MAX_LENGTH = 1 << 14;
const MODULES = `json sys re csv math statistics collections itertools datetime decimal textwrap pprint hashlib tomllib ast
  yaml pandas`;
const ATTRIBUTES = `version version_info executable platform argv stdin stdout stderr exit
  load loads dumps safe_load parse read readline readlines reader DictReader pprint dedent encode decode
  get keys values items append extend add update pop sort index count most_common Counter defaultdict
  split splitlines strip lstrip rstrip join lower upper replace startswith endswith find search match findall sub group
  sqrt floor ceil log pi Decimal datetime date timedelta now today fromtimestamp fromisoformat isoformat strftime
  sha256 md5 hexdigest shape dtypes columns head tail describe info groupby sort_values isna dropna loc iloc
  sum mean median min max std round size unique nunique value_counts tolist`;
const CALLED = `print len range enumerate zip sorted reversed list dict set tuple str int float bool repr type isinstance
  abs any all map filter next iter in if else for and or not`;
const REFUSED = anyOf(
  /\b(?:exec|eval|compile|[gs]etattr|delattr|globals|locals|vars|breakpoint|help|case|import|open)\b|coding[:=]/,
  // A continued line or a comment can part a dot from its name, and Python folds look-alike letters.
  /__|\\[^ntdswb.'"]|[^\t\n -~]|\.\s*#/,
);

const IMPORT = /(?<=^|[;\n]) *(?:from (\w+) )?import (\w+(?: as \w+)?(?:, ?\w+(?: as \w+)?)*) *(?=[;\n]|$)/g;
const OPENS_TO_READ = /(?<![.\w])open\((?:'[\w./~-]+'|"[\w./~-]+"|sys\.argv\[\d\]|\w+)(?:, ?["']rb?["'])?\)/g;
/** Given a URL, pandas would fetch it. */
const READS_TABLE = /\.read_(?:csv|json)\((?:'[\w./-]+'|"[\w./-]+")(?:, ?\w+=(?:\w+|'[,;.]'|"[,;.]"))*\)/g;
const FILE_EXTENSION = /\.\w+(?=["'])/g;
const COLUMN = /(?<=[)\]])\.[a-z]\w*(?=\.(?:sum|mean|median|min|max|nunique|value_counts)\(\))/g;
const ATTRIBUTE = /\.\s*([a-z_]\w*)/gi;
const CALL = /(?<!\w)([a-z_]\w*)\(/gi;
const DESCRIBES_MODULE = /\.__(?:version|file)__\b/g;

/** The modules that the code imports, or nothing if it may do more than read and print. */
export function importsOfPlainPython(code: string): string[] | undefined {
  if (code.length > MAX_LENGTH || readsSecret(code)) return undefined;
  const modules: string[] = [];
  const attributes: string[] = [];
  for (const [, from, list = ""] of code.matchAll(IMPORT)) {
    if (from) modules.push(from);
    (from ? attributes : modules).push(...list.split(/, ?/).map((name) => name.replace(/ .*/, "")));
  }
  const harmless = [IMPORT, OPENS_TO_READ, READS_TABLE, FILE_EXTENSION, COLUMN, DESCRIBES_MODULE];
  const rest = harmless.reduce((text, pattern) => text.replace(pattern, " () "), code);
  for (const [, name = ""] of rest.matchAll(ATTRIBUTE)) attributes.push(name);
  for (const [, name = ""] of rest.matchAll(CALL)) if (!among(CALLED, name)) attributes.push(name);
  if (REFUSED.test(rest) || !attributes.every((name) => among(ATTRIBUTES, name))) return undefined;
  const onlyDescribes = /^import \w+[;\n] ?print\(\w+\.__(?:version|file)__\)\s*$/.test(code);
  return onlyDescribes || modules.every((name) => among(MODULES, name)) ? modules : undefined;
}
