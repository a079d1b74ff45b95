/** The proxy as a server on standard input and output. */
import { once } from "node:events";
import { ChainbrakeError } from "../../errors.ts";
import { readLines, writeLine } from "../protocol/lines.ts";
import { type OpenServer, STREAMS } from "../protocol/types.ts";
import { startSession } from "./session.ts";

/** Resolves when the client has gone, and rejects if the servers go first. */
export async function serveStdio(open: OpenServer, stopping: Promise<unknown>): Promise<void> {
  const { stdin, stdout } = process;
  const { peer, server, close } = startSession(open, (message) => writeLine(stdout, message));
  readLines(stdin, (message) => {
    if ("malformed" in message && !message.answers) writeLine(stdout, message);
    else peer.receive(message);
  });
  // A script may write its requests, close the input and wait for the answers.
  const finished = once(stdin, "end").then(() => {
    peer.stopAsking("The client has gone.");
    peer.cancelWhere(({ method }) => STREAMS.has(method));
    return peer.idle();
  });
  const cause = await Promise.race([server.ended, Promise.race([finished, stopping]).then(() => undefined)]);
  if (cause) {
    peer.stopAsking(cause);
    await peer.idle();
  }
  await close();
  stdin.destroy();
  if (cause) throw new ChainbrakeError("INVALID_USAGE", cause);
}
