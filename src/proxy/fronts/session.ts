/** One client, and the servers that were started for it. */
import { Peer, type PeerHandlers } from "../protocol/peer.ts";
import type { OpenServer, Server } from "../protocol/types.ts";

export interface Session {
  peer: Peer;
  server: Server;
  /** Calls that are under way are cancelled, and recorded so. */
  close(): Promise<void>;
}

export function startSession(open: OpenServer, send: PeerHandlers["send"]): Session {
  const peer: Peer = new Peer({
    send,
    onRequest: (request, id, signal) =>
      server.request(request, {
        id,
        signal,
        notify: (notification) => peer.notify(notification, { related: id }),
        ask: (question, withdrawn) => peer.request(question, { related: id, signal: withdrawn }),
      }),
    onNotification(notification) {
      // Its id would mean another request to the server.
      if (notification.method !== "notifications/cancelled") server.notify(notification);
    },
  });
  const server = open({
    notify: (notification) => peer.notify(notification),
    ask: (question, signal) => peer.request(question, { signal }),
  });
  return {
    peer,
    server,
    async close() {
      await peer.close("The client has gone.");
      await server.close();
    },
  };
}
