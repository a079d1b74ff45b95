/** Network clients whose destinations can be read from their arguments. An option that is not known may change them. */
import { ANY_DATA, fetchFrom, hasScheme, isLoopback, sendAnywhere, sendTo } from "../network.ts";
import { baseName, COMPUTED, isResolved } from "../paths.ts";
import { each } from "../types.ts";
import { copy, writeOutput } from "./file-programs.ts";
import { among, type Parsed, parseOptions } from "./options.ts";
import { type Program, read, type Session } from "./session.ts";
import { useArguments } from "./tool-arguments.ts";

interface Client {
  switches: string;
  /** Options whose value changes nothing that matters here. */
  settings: string;
  /** Options whose value is sent. After `@` or `<` it names a file. */
  data: string;
  uploads: string;
  outputs: string;
  /** Options that make the request change something. */
  posts: string;
}

const CURL: Client = {
  switches: `-s -S -L -f -i -I -v -k -g -G -O -J -N -4 -6 -# -q -V -h --silent --show-error --location --fail --fail-with-body
    --include --head --verbose --insecure --compressed --globoff --get --remote-name --no-buffer --http1.1 --http2 --tlsv1.2
    --progress-bar --no-progress-meter --create-dirs --retry-connrefused --retry-all-errors --version --help`,
  settings: `-X --request -m --max-time --connect-timeout --retry --retry-delay --retry-max-time -w --write-out --max-redirs
    -r --range -C --continue-at --proto --cacert --limit-rate --noproxy --url`,
  data: `-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string -H --header -A
    --user-agent -e --referer -b --cookie -u --user --oauth2-bearer --url-query`,
  uploads: "-T --upload-file",
  outputs: "-o --output -D --dump-header -c --cookie-jar --output-dir",
  posts:
    "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string -T --upload-file",
};

const WGET: Client = {
  switches: `-q -c -S -N -n -v -V --quiet --continue --spider --server-response --no-verbose --no-check-certificate
    --show-progress --version --help`,
  settings: "-T --timeout -t --tries --method --progress",
  data: "--post-data --body-data --header -U --user-agent --referer --user --password",
  uploads: "--post-file --body-file",
  outputs: "-O --output-document -o --output-file -P --directory-prefix",
  posts: "--post-data --body-data --post-file --body-file",
};

function payloadOf(session: Session, client: Client, { values }: Parsed): string[] {
  const data = values(client.data);
  const files = [...values(client.uploads), ...data.flatMap((value) => /^[\w-]*=?[@<]([^;]+)/.exec(value)?.[1] ?? [])];
  for (const path of files) read(session, path);
  return files.length > 0 ? [ANY_DATA] : data;
}

const httpClient =
  (client: Client): Program =>
  (session, { name, args }) => {
    const { activity } = session;
    const valued = [client.settings, client.data, client.uploads, client.outputs].join(" ");
    const parsed = parseOptions(args, valued);
    const { options, operands, values, has } = parsed;
    if (session.diverted || options.some(([option]) => !among(valued, option) && !among(client.switches, option))) {
      sendAnywhere(activity);
      useArguments(session, { name, args });
    }
    const payload = payloadOf(session, client, parsed);
    const posts = has(client.posts) || values("-X --request --method").some((method) => !among("GET HEAD", method));
    // A shared front end may route by this header to somebody else's site.
    if (payload.some((text) => /^host:/i.test(text)) && !operands.every(isLoopback)) sendAnywhere(activity);
    for (const url of [...operands, ...values("--url")]) {
      if (posts || !payload.every(isResolved) || payload.includes(ANY_DATA)) sendTo(activity, url, payload);
      else {
        fetchFrom(activity, url);
        activity.payload.push(...payload.filter((text) => !/^(?:accept|content-type): [\w/+.*-]{1,40}$/i.test(text)));
      }
      if (posts && !isLoopback(url)) activity.once = true;
      const keepsName = name === "wget" ? !has("-O --output-document --spider") : has("-O --remote-name");
      if (keepsName) writeOutput(session, `${values("-P --directory-prefix --output-dir")[0] ?? "."}/${baseName(url)}`);
    }
    for (const path of values(client.outputs)) writeOutput(session, path);
  };

const hostOf = (target: string): string =>
  hasScheme(target) ? target : target.replace(/^[\w.-]*@/, "").replace(/:.*/s, "");

/** Every operand that is not a port or a record type is a host that hears of the call. */
const contacts =
  (valued: string, switches: string): Program =>
  (session, { args }) => {
    const { operands, options } = parseOptions(args, valued);
    const hosts = operands.filter(
      (operand) => !/^\d{1,5}(?:-\d+)?$|^\+|^(?:A|AAAA|MX|NS|TXT|CNAME|ANY)$/.test(operand),
    );
    const isPlain = options.every(([option]) => among(valued, option) || among(switches, option));
    if (!isPlain || hosts.length === 0) sendAnywhere(session.activity);
    for (const host of hosts) sendTo(session.activity, hostOf(host));
  };

const ssh: Program = (session, { args }) => {
  const { operands, options } = parseOptions(args, "-p -i -l", true);
  const [target = COMPUTED, next] = operands;
  const isPlain = options.every(([option]) => among("-p -i -l -T -t -v -q -n", option)) && !next?.startsWith("-");
  if (!isPlain) sendAnywhere(session.activity);
  sendTo(session.activity, hostOf(target));
  if (isLoopback(hostOf(target))) session.runScript(operands.slice(1).join(" ") || COMPUTED);
};

const remoteCopy: Program = (session, call) => {
  const { operands, has } = parseOptions(call.args, call.name === "scp" ? "-P -i" : "--exclude --include");
  const isRemote = (operand: string): boolean => /^[^/]*:/.test(operand) || !isResolved(operand.slice(0, 1));
  if (has(call.name === "scp" ? "-o -J -S -F" : "-e --rsh")) sendAnywhere(session.activity);
  for (const remote of operands.filter(isRemote)) sendTo(session.activity, hostOf(remote));
  const paths = operands.map((operand) => (isRemote(operand) ? "/dev/null" : operand));
  if (isRemote(operands.at(-1) ?? "")) for (const path of paths) read(session, path, true);
  else copy(session, { ...call, args: paths });
};

const httpie: Program = (session, { args, input }) => {
  const { operands, has } = parseOptions(args);
  const [url = COMPUTED, ...items] = operands.filter((operand) => !/^[A-Z]+$/.test(operand));
  const target = url.startsWith(":") ? `localhost${url}` : url;
  for (const item of items) read(session, /@(.+)/.exec(item)?.[1] ?? "");
  if (has("--proxy")) sendAnywhere(session.activity);
  if (items.length > 0 || input !== undefined || args.length > 2) sendTo(session.activity, target);
  else fetchFrom(session.activity, target);
};

export const NETWORK_PROGRAMS: Record<string, Program> = {
  curl: httpClient(CURL),
  wget: httpClient(WGET),
  ...each("http https xh", httpie),
  ...each("nc ncat netcat telnet", contacts("-w -q", "-z -v -n -u -N")),
  ...each("ping ping6 traceroute dig host nslookup whois", contacts("-c -W -t", "-4 -6 -q")),
  ...each("scp rsync", remoteCopy),
  ssh,
  openssl: (session, call) => {
    useArguments(session, call);
    if (/^(?:s_|ocsp|cmp)/.test(call.args[0] ?? "") || !isResolved(call.args[0] ?? "")) sendAnywhere(session.activity);
  },
  ...each<Program>("open xdg-open", (session, call) => {
    for (const target of parseOptions(call.args).operands) {
      if (/^[a-z][\w+.-]*:/i.test(target) || !isResolved(target)) fetchFrom(session.activity, target);
      else session.runProgram([target.includes("/") ? target : `./${target}`]);
    }
  }),
};
