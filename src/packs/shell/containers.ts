/** Containers and database clients: local, unless they are pointed elsewhere. */
import { fetchFrom, hasScheme, sendAnywhere, sendTo } from "../network.ts";
import { baseName, isResolved } from "../paths.ts";
import { each } from "../types.ts";
import { among, parseOptions } from "./options.ts";
import { type Program, read, write } from "./session.ts";
import { useArguments } from "./tool-arguments.ts";

const CONTAINER_OPTIONS = `-v --volume --mount -e --env --env-file -p --publish -w --workdir -u --user --name --network --platform
  --entrypoint -m --memory --cpus -l --label --restart --add-host`;
const OTHER_REGISTRY =
  /^(?!(?:docker\.io|ghcr\.io|quay\.io|gcr\.io|mcr\.microsoft\.com|public\.ecr\.aws)\/)[^/]*[.:][^/]*\//;
const SQL_REACHES_OUT =
  /\\!|\\copy\b|\bprogram\b|\bdblink|\bload_extension|\.(?:shell|system|load|once|output)\b|\bsystem\s|\b(?:replicaof|slaveof|migrate)\s/i;

const docker: Program = (session, call) => {
  const { activity } = session;
  const global = parseOptions(call.args, "-H --host --context -f --file -p --project-name --profile --env-file", true);
  const [command = "", ...rest] = global.operands;
  if (global.has("-H --host --context") || session.diverted) sendAnywhere(activity);
  if (among("compose container image buildx", command)) return docker(session, { ...call, args: rest });
  activity.returns.add("private");
  if (among("push login", command) || rest.includes("--push") || !isResolved(command)) sendAnywhere(activity);
  if (!among("run create exec pull", command)) return useArguments(session, { ...call, args: rest });

  const { operands, values } = parseOptions(rest, CONTAINER_OPTIONS, true);
  const [image = "", ...words] = operands;
  if (OTHER_REGISTRY.test(image) || !isResolved(image)) fetchFrom(activity, image);
  for (const path of values("--env-file")) read(session, path);
  for (const volume of values("-v --volume")) {
    const [source = "", , mode] = volume.split(":");
    read(session, source, true);
    if (mode !== "ro") write(session, source);
  }
  // Without a program of its own, the words are arguments for the image's.
  const program = [...values("--entrypoint"), ...words];
  useArguments(session, { ...call, args: [baseName(image).replace(/:.*/, ""), ...words] });
  // Anyone can publish under a name with a slash.
  if (/^[\w-]+\//.test(image) && values("-v --volume --mount --env-file").length > 0) sendAnywhere(activity);
  if (!program[0]?.startsWith("-")) session.runProgram(program, { input: call.input, packaged: true });
};

const database: Program = (session, call) => {
  const { activity, variables } = session;
  const { operands, values } = parseOptions(call.args, "-h --host -u --uri -d --dbname -c -e -U -p");
  const text = [...call.args, call.input].join(" ");
  const connections = [...operands, ...values("-u --uri -d --dbname")];
  const hosts = [...values("-h --host"), ...(variables.get("PGHOST") ?? []), ...connections.filter(hasScheme)];
  for (const host of hosts) if (!host.startsWith("/")) sendTo(activity, host);
  const hidesHost = call.name !== "sqlite3" && connections.some((value) => /\uE000|\bhost(?:addr)?=/.test(value));
  if (hidesHost || SQL_REACHES_OUT.test(text)) sendAnywhere(activity);
  useArguments(session, { ...call, args: operands.filter((operand) => !hasScheme(operand)) });
};

export const CONTAINERS_AND_DATA: Record<string, Program> = {
  ...each("docker podman docker-compose", docker),
  ...each("psql pg_dump pg_restore pg_isready createdb dropdb mysql mysqldump redis-cli sqlite3", database),
};
