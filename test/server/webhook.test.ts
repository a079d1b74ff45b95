import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { Announcer } from "../../src/server/webhook.ts";
import { call, eventually, newTenant, ownService, wire } from "./support.ts";

const KEY = randomBytes(32);
const secret = `whsec_${KEY.toString("base64")}`;

/** Answers with each status in turn, and then with 204. */
async function receiver(...statuses) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, headers: request.headers, body: await text(request) });
    response.writeHead(statuses.shift() ?? 204, { location: "/moved" }).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}/hook`, received };
}

function announcer(url, retryPausesMs) {
  const lines = [];
  const log = pino({}, { write: (line) => lines.push(JSON.parse(line).msg) });
  const made = new Announcer({ url, secret, log, retryPausesMs });
  made.announce("incident.raised", {});
  return { lines, close: () => made.close() };
}

test("requests and incidents are announced, signed and without payloads, and a failed delivery is repeated", async () => {
  const { url, received } = await receiver(500);
  const service = await ownService({ flags: ["--webhook", url], env: { CHAINBRAKE_WEBHOOK_SECRET: secret } });
  const { decide, tenant } = await newTenant(service);
  const { approval } = await decide(wire("a private payee"));
  await decide(wire("a private payee"));
  await eventually(() => received).toHaveLength(2);
  for (const disk of [1, 2]) await decide(call("wipe", { disk }));
  expect(await service.stop()).toBe(0);

  const requested = { type: "approval.requested", data: { id: approval.id, tenant, task: "t", tool: "wire" } };
  expect(received.map(({ body }) => JSON.parse(body))).toMatchObject([
    requested,
    requested,
    { type: "incident.raised", data: { tenant, target: "agent", name: "clerk", incident: { rule: "wipes" } } },
  ]);
  expect(new Set(received.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
  for (const { headers, body } of received) {
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
    expect(headers["webhook-signature"]).toBe(`v1,${createHmac("sha256", KEY).update(signed).digest("base64")}`);
    expect(body).not.toContain("a private payee");
  }
});

test("a redirect is not followed, and the attempts come to an end", async () => {
  const { url, received } = await receiver(307, 500, 500);
  const { lines } = announcer(url, [1, 1]);
  await eventually(() => lines).toEqual(["webhook failed", "webhook failed", "webhook given up"]);
  expect(received.map(({ path }) => path)).toEqual(["/hook", "/hook", "/hook"]);
});

test("closing gives a waiting message one last attempt", async () => {
  const { url, received } = await receiver(500);
  const { lines, close } = announcer(url, [3_600_000]);
  await eventually(() => lines).toEqual(["webhook failed"]);
  await close();
  expect(received).toHaveLength(2);
});
