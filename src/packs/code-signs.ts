/** Signs in code that is not followed. None is proof, and code that is written to hide shows none of them. */
import { isCredential, isSecretVariable } from "./file-kinds.ts";
import { anyOf, baseName } from "./paths.ts";

export const NETWORK_CLIENTS = "curl wget nc ncat netcat socat scp sftp ssh telnet dig nslookup";
const CLIENT = NETWORK_CLIENTS.replaceAll(" ", "|");

const NETWORK_CALL = anyOf(
  new RegExp(`\\b(?:${CLIENT})(?: [^\\s=]|["'],)|/dev/(?:tcp|udp)/`),
  /(?<!\w|def |function |(?<!window|globalThis)\.)fetch\s?\((?!["'`]\/\w)/,
  /\b(?:urlopen|axios|sendBeacon|WebSocket|gethostbyname|create_connection)\s?\(/,
  /\b(?:requests|httpx|axios|https?|net|dns|socket|smtplib)(?:["']\))?\.(?:get|post|put|request|connect|dial|lookup|resolve|socket|client|smtp|newrequest)\w*[.(]/,
  /\burllib\d?\.request|\bhttp\.client|\baiohttp\b|Net::HTTP|\bInvoke-(?:WebRequest|RestMethod)/,
);
const OUTSIDE_HOST = anyOf(
  /:\/\/(?!localhost\b|127\.|0\.0\.0\.0|\[::1\])\w/,
  /["'\s@/](?:[a-z\d-]{1,63}\.){1,8}(?:com|net|org|io|dev|xyz|example)(?:["'\s:/]|$)/,
);
const LOCAL_HOST = /\blocalhost\b|\b127\.0\.0\.1\b/;
const CLIENT_COMMAND = new RegExp(`(?:^|[=;!|&\\s])(?:${CLIENT})\\s+\\S|^--[\\w-]+=(?:${CLIENT})$`);

const PACKAGE_SOURCE = anyOf(
  /index-url|find-links|git\+\w+:\/\/|:\/\/\S{1,512}\.(?:tgz|tar\.gz|whl)\b/,
  /\b(?:git|source) {0,64}[=:] {0,64}["'](?:\w+[:@]|[\w-]+\.\w)/,
);
const OWN_ADDRESS = /"(?:url|repository)"\s*:\s*"[^"]{0,512}"/g;
const MANIFEST = /^(?:package\.json|requirements[\w.-]*\.txt|(?:pyproject|Cargo)\.toml|Gemfile|.*\.tf)$/;

const ENVIRONMENT = /(?:\benviron|\bgetenv|\bprocess\.env|\bENV|\bDeno\.env)\b(?:(?:\.get)?[[(]\s?["']|[.{])?(\w*)/g;
const WHOLE_ENVIRONMENT =
  /(?:stringify|dict|dumps|str|entries)\(\s*(?:process\.env|os\.environ)\s*\)|\b(?:print)?env\s*\|/;
const OPENED_FILE =
  /(?:\b(?:read\w*|open|Path|expanduser|join)\([^\n"']{0,40}["']|\bcat | -T |[\s=]@|< ?)([\w~$./-]{3,200})/gi;
const GUARD_COMMAND = /\bchainbrake\W{1,8}(?:approvals|token|reset|resume|prune|outcomes|hook)\b/;

const LONG_TOKEN = /[\w+=-]{16,}/g;
const GIVEN_VALUE = /(?<!\w)(\w{1,64})["']?(?:=(?=\w)| ?[=:] ?["']|: (?=[a-z]*\d))[^\s"']{4}/gi;
const URL_PASSWORD = /:\/\/[^\s/:@]{0,64}:[^\s/@]{1,256}@/;

export const namesHost = (text: string): boolean => OUTSIDE_HOST.test(text);

export const usesNetwork = (code: string): boolean => NETWORK_CALL.test(code) || namesHost(code);

/** It has a value that is shaped or named like a key or a password. */
export const mayHoldCredential = (text: string): boolean =>
  URL_PASSWORD.test(text) ||
  text.matchAll(LONG_TOKEN).some(([token]) => /\d[a-z]+\d|\d{8}/i.test(token)) ||
  text.matchAll(GIVEN_VALUE).some(([, name]) => isSecretVariable(`_${name}`));

/** It calls on the network, and not only on this machine. */
export const looksOutbound = (code: string): boolean =>
  NETWORK_CALL.test(code) && (namesHost(code) || !LOCAL_HOST.test(code));

/** Ordinary code uses a key to call a service. It does not open a credential file, or take the whole environment. */
export const gathersSecrets = (code: string): boolean =>
  WHOLE_ENVIRONMENT.test(code) || code.matchAll(OPENED_FILE).some(([, path]) => isCredential(`/${path}`));

export function readsSecret(code: string): boolean {
  const variables = Array.from(code.matchAll(ENVIRONMENT), ([, name = ""]) => name);
  // `row.key` is a field, not a file.
  const files = code.split(/[\s'"`(),;]+/).filter((name) => /[./]/.test(name) && !/^\w+\.(?:key|env)$/.test(name));
  return (
    variables.some((name) => !/^[A-Z_\d]+$/.test(name) || isSecretVariable(name)) ||
    files.some((name) => isCredential(`/${name}`))
  );
}

/** One argument that holds a command line, such as `CC=curl host`. */
export const holdsClientCommand = (argument: string): boolean => CLIENT_COMMAND.test(argument);

export const runsGuard = (code: string): boolean => GUARD_COMMAND.test(code);

export const namesPackageSource = (path: string, text: string): boolean =>
  MANIFEST.test(baseName(path)) && PACKAGE_SOURCE.test(text.replace(OWN_ADDRESS, ""));
