import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { ledgerPublicKey, verifyBundle, verifyLedger } from "../../src/index.ts";
import { MARKER } from "../evidence/arc.ts";
import { call, eventually, newTenant, ownService, POLICY, pay, result, wire } from "./support.ts";

test("a changed policy takes effect, and a broken one leaves the last good one in force", async () => {
  const service = await ownService();
  const { decide } = await newTenant(service);
  const logged = (start) => service.lines().filter(({ msg }) => msg.startsWith(start));
  const first = await decide(pay(150));
  expect(first.decision).toBe("block");

  writeFileSync(service.policyFile, JSON.stringify(POLICY).replace('"max":100', '"max":200'));
  await eventually(() => logged("policy loaded")).toHaveLength(1);
  const second = await decide(pay(150));
  expect(second.decision).toBe("allow");
  expect(second.policy).not.toBe(first.policy);

  writeFileSync(service.policyFile, JSON.stringify(POLICY).replace('"max":100', '"maxx":900'));
  await eventually(() => logged("policy not loaded")).toMatchObject([{ reason: expect.stringMatching(/maxx/) }]);
  service.child.kill("SIGHUP");
  await eventually(() => logged("policy not loaded")).toHaveLength(2);
  expect(await decide(pay(150))).toMatchObject({ decision: "block", policy: second.policy });
  expect(await verifyLedger(service.db)).toMatchObject({ whole: true, decisions: 3 });
});

test("monitor mode records what would have been stopped, and counts it as run", async () => {
  const service = await ownService({ flags: ["--monitor"] });
  const { decide, admin } = await newTenant(service);
  expect(await decide(pay(150))).toMatchObject({ decision: "warn", monitored: "block" });
  expect(await decide(pay(1))).toMatchObject({ decision: "warn", monitored: "block" });
  expect(await decide(wire("A"))).toMatchObject({ decision: "warn", monitored: "require_approval" });
  expect((await admin.get("/v1/approvals")).body).toEqual([]);
  expect((await admin.get("/metrics")).body).toContain('chainbrake_monitored_total{decision="block"} 2');
  await admin.post("/v1/suspensions", { target: "tenant" });
  expect((await decide(pay(1))).decision).toBe("block");
  expect((await verifyLedger(service.db)).problems).toEqual([]);
});

test.each(["pause", "destroy"])("the service decides and stops although its log's reader does %s", async (mishap) => {
  const service = await ownService();
  const { decide } = await newTenant(service);
  service.child.stderr[mishap]();
  const blocked = () => decide(pay(500, { id: randomUUID().repeat(28) }));
  expect(await Promise.all(Array.from({ length: 400 }, blocked))).toHaveLength(400);
  service.child.kill();
  expect(await once(service.child, "exit")).toEqual([0, null]);
});

test("SIGTERM lets a request under way finish, closes the ledger and exits 0", async () => {
  const service = await ownService();
  const { agent } = await newTenant(service);
  const headers = { authorization: `Bearer ${agent.token}`, expect: "100-continue" };
  const slow = request(`${service.url}/v1/events`, { method: "POST", headers });
  await once(slow, "continue");
  const exit = service.stop();
  await eventually(service.log).toContain("stopping");
  const [response] = await once(slow.end(JSON.stringify(pay(1))), "response");
  expect(await json(response)).toMatchObject({ decision: "allow" });
  expect(await exit).toBe(0);
  expect(readdirSync(service.folder).sort()).toEqual(["ledger.db", "ledger.db.key", "policy.json"]);
  expect(await verifyLedger(service.db)).toMatchObject({ whole: true, decisions: 1 });
});

test("metrics count decisions and requests, and name no tenant", async () => {
  const { decide, agent, admin, tenant } = await newTenant(await ownService());
  await decide(pay(60));
  const { policy } = await decide(pay(60));
  await agent.get("/v1/approvals/unknown");
  const { body, headers } = await admin.get("/metrics");
  expect(headers.get("content-type")).toMatch(/^text\/plain/);
  expect(body.split("\n")).toEqual(
    expect.arrayContaining([
      'chainbrake_decisions_total{decision="allow"} 1',
      'chainbrake_decisions_total{decision="block"} 1',
      'chainbrake_findings_total{code="CUMULATIVE_LIMIT_EXCEEDED"} 1',
      'chainbrake_request_seconds_count{route="POST /v1/events",status="200"} 3',
      'chainbrake_request_seconds_count{route="GET /v1/approvals/:id",status="404"} 1',
      `chainbrake_policy_info{hash="${policy}"} 1`,
    ]),
  );
  expect(body).not.toContain(tenant);
});

test("the request and answer of every operation fit the OpenAPI document", async () => {
  const { admin, reviewer, decide } = await newTenant(await ownService());
  const document = (await admin.get("/openapi.json")).body;
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  const faults = ({ content }, value) =>
    ajv.validate({ ...content["application/json"].schema, components: document.components }, value) ? [] : ajv.errors;
  const { id } = (await decide(wire("A"))).approval;
  await decide(pay(1, { id: "p" }));
  await decide(result("p", "unobserved"));
  const bodies = {
    "/v1/events": wire("B"),
    "/v1/plans": { task: "t", calls: [pay(500)] },
    "/v1/handles": { task: "t" },
    "/v1/handles/open": (await admin.post("/v1/handles", { task: "t" })).body,
    "/v1/approvals/{id}": { decision: "approve", note: "Seen" },
    "/v1/outcomes": { task: "t", id: "p", state: "failed" },
    "/v1/suspensions": { target: "tenant" },
    "/v1/suspensions/lift": { target: "tenant" },
  };
  for (const [path, operations] of Object.entries(document.paths)) {
    for (const [method, { requestBody, responses }] of Object.entries(operations)) {
      const sent = requestBody && bodies[path];
      const caller = path.includes("{id}") ? reviewer : admin;
      const { status, body } = await caller[method](path.replace("{id}", id).replace("{task}", "t"), sent);
      expect([path, status, faults(responses[200], body)]).toEqual([path, 200, []]);
      if (!requestBody) continue;
      expect(faults(requestBody, sent)).toEqual([]);
      expect(faults(requestBody, {})).not.toEqual([]);
      expect(faults(responses.default, (await caller[method](path, {})).body)).toEqual([]);
    }
  }
});

test("neither a marker in payloads nor a token is in the files, logs or exports", async () => {
  const service = await ownService({ flags: ["--log-level", "debug"] });
  const { agent, reviewer, decide, answer } = await newTenant(service, { prompt: `Settle ${MARKER}` });
  await decide(call("read_mail", { query: MARKER }, { state: "succeeded", output: { body: MARKER } }));
  await decide(call("read_mail", {}, { id: "failing" }));
  await decide(result("failing", "failed", `Error: no ${MARKER}`));
  await decide(pay(MARKER));
  await agent.event(`{"${MARKER}`);
  await agent.event({ ...pay(1), state: MARKER });
  await agent.get(`/v1/${MARKER}?q=${MARKER}`);
  for (const decision of ["approve", "reject"]) {
    const held = await decide(call("wire", { amount: 5, memo: `${decision} ${MARKER}` }));
    expect((await reviewer.get(`/v1/approvals/${held.approval.id}`)).body.args.memo).toContain(MARKER);
    await answer(held, decision);
  }
  const paths = ["/v1/tasks/t/evidence", "/v1/records", "/v1/approvals?status=all", "/v1/tasks", "/metrics"];
  const exported = await Promise.all(paths.map(async (path) => (await reviewer.get(path)).body));
  expect((await verifyBundle(exported[0], await ledgerPublicKey(service.db))).whole).toBe(true);
  // Killed, so that the write-ahead log is searched too.
  await service.stop("SIGKILL");
  const files = readdirSync(service.folder).map((name) => readFileSync(join(service.folder, name), "latin1"));
  for (const text of [JSON.stringify(exported), service.log(), files.join()]) {
    expect(text).toContain("read_mail");
    expect(text).not.toContain(MARKER);
    expect(text).not.toContain(agent.token.split(".")[1]);
  }
});
