import type { Malformed, Message } from "../protocol/messages.ts";
import type { SendOptions } from "../protocol/peer.ts";

/** Set in the environment of each server that the proxy starts. */
export const BEHIND_PROXY = "CHAINBRAKE_BEHIND_PROXY";

export interface ProcessSpec {
  command: string;
  args: string[];
  env?: Record<string, string>;
  cwd?: string;
}

export interface HttpSpec {
  url: string;
  headers?: Record<string, string>;
}

export type ServerSpec = (ProcessSpec | HttpSpec) & { name?: string };

export interface WireEvents {
  receive(message: Message | Malformed): void;
  end(cause: string): void;
}

/** Carries messages to one server. */
export interface Wire {
  send(message: Message, options: SendOptions): void;
  close(): Promise<void>;
}

/** For messages. A URL's path and a command's arguments may hold a credential. */
export const labelOf = (spec: ServerSpec): string =>
  spec.name ?? ("url" in spec ? new URL(spec.url).host : spec.command);
