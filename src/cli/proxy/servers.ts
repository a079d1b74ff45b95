/** The servers that the flags name. */
import { usageError } from "../../errors.ts";
import { badServerName, isHttpUrl, readServers } from "../../proxy/servers/config.ts";
import { BEHIND_PROXY, type ServerSpec } from "../../proxy/servers/wire.ts";

export interface ServerFlags {
  config?: string;
  url?: string;
  name?: string;
}

export function serversOf([command, ...args]: string[], { config, url, name }: ServerFlags): ServerSpec[] {
  if ([command, config, url].filter(Boolean).length !== 1) {
    throw usageError("name the servers in one way: with -- COMMAND, with --url or with --config.");
  }
  if (config && name !== undefined) throw usageError("--name is for one server; the --config file names its own.");
  // Otherwise a file that lists the proxy itself would start proxies without end.
  if (config && process.env[BEHIND_PROXY]) {
    throw usageError(`${config}: a proxy cannot start another with --config. Keep the servers in a file of their own.`);
  }
  if (config) return readServers(config);
  const problem = name === undefined ? undefined : badServerName(name);
  if (problem) throw usageError(`--name: ${problem}.`);
  if (url && !isHttpUrl(url)) throw usageError("--url takes an http or https URL, without a password.");
  return [url ? { name, url } : { name, command: command as string, args }];
}
