/** The yardstick for the service: the same framework, reading a JSON body and answering with a small one. */
import { serve } from "@hono/node-server";
import { Hono } from "hono";

const app = new Hono().post("/v1/events", async (context) => {
  await context.req.json();
  return context.json({ decision: "allow" });
});
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) => console.log(`http://127.0.0.1:${port}`));
