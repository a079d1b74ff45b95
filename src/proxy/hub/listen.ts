/** One subscription over several servers. The client must get one acknowledgement, before anything else. */
import type { Fields } from "../../facts/fields.ts";
import type { Call, Reply } from "../protocol/messages.ts";
import type { Exchange, Server } from "../protocol/types.ts";
import { union } from "./merge.ts";

const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";

export async function listenToAll(requests: [Server, Call][], exchange: Exchange): Promise<Reply> {
  const awaited = new Set(requests.map(([server]) => server));
  const early: Call[] = [];
  let granted: Fields | undefined;

  function heardFrom(server: Server): void {
    if (!awaited.delete(server) || awaited.size > 0 || !granted) return;
    for (const notification of [{ method: ACKNOWLEDGED, params: granted }, ...early]) exchange.notify(notification);
  }

  const replies = await Promise.all(
    requests.map(async ([server, request]) => {
      function notify(notification: Call): void {
        if (notification.method === ACKNOWLEDGED) {
          granted = union(granted, notification.params) as Fields;
          heardFrom(server);
        } else if (awaited.size > 0) early.push(notification);
        else exchange.notify(notification);
      }
      const reply = await server.request(request, { ...exchange, notify });
      heardFrom(server);
      return reply;
    }),
  );
  return replies.find((reply) => "result" in reply) ?? (replies[0] as Reply);
}
