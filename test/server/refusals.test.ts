import { once } from "node:events";
import { request } from "node:http";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { cli, fromJsonLines } from "../support/cli.ts";
import { client } from "./process.ts";
import { call, newTenant, ownService, pay, result, sharedService } from "./support.ts";

const service = sharedService();
const MEGABYTE = 1024 * 1024;
const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;
const withArgs = (json) => JSON.stringify(call("pay", "?")).replace('"?"', json);

test("bad input gets its status and cause, nothing is recorded, and the service goes on", async () => {
  const { agent, reviewer, admin, decide } = await newTenant(service);
  const before = (await admin.get("/v1/records")).body;
  const large = JSON.stringify(call("pay", { text: "x".repeat(9 * MEGABYTE) }));
  const event = (body) => () => agent.event(body);
  for (const [send, status, cause] of [
    [event(""), 400, /one JSON object/],
    [event('{"type":"call"'), 400, /one JSON object/],
    [event(`${JSON.stringify(pay(1))}\n${JSON.stringify(pay(2))}`), 400, /one JSON object/],
    [event(Buffer.from(JSON.stringify(pay(1)), "utf16le")), 400, /UTF-8/],
    [() => agent.with({ "content-encoding": "gzip" }).event(gzipSync("{}")), 400, /sent as gzip/],
    [event("[]"), 400, /must be a JSON object/],
    [event("null"), 400, /must be a JSON object/],
    [event({ ...pay(1), type: "cal" }), 400, /did you mean "call"/],
    [event({ ...pay(1), task: undefined }), 400, /"task" is missing/],
    [event({ ...pay(1), id: "" }), 400, /"id"/],
    [event({ ...pay(1), args: undefined }), 400, /"args" is missing/],
    [event({ ...pay(1), args: "amount=1" }), 400, /"args".*must be an object/],
    [event({ type: "task", task: "u", scope: { total: {} } }), 400, /"scope.total".*"totals"/],
    [event({ type: "task", task: "u".repeat(100_000) }), 400, /task.*1024 characters/],
    [event(result("p", "done")), 400, /"state"/],
    [event(withArgs(`{"a":${nested(100)}}`)), 413, /nested/],
    [event(withArgs(`{"a":${nested(200_000)}}`)), 413, /nested/],
    [event(withArgs(`{"a":${nested(200_000)},"b":12345678901234567890}`)), 413, /nested/],
    [event(new Blob([]).stream()), 400, /one JSON object/],
    [event(large), 413, /8388608 bytes/],
    [event(new Blob([large]).stream()), 413, /8388608 bytes/],
    [event({ type: "task", task: "u", host: "hook" }), 403, /"host"/],
    [() => reviewer.post("/v1/approvals/x", { decision: "yes" }), 400, /body.decision/],
    [() => reviewer.post("/v1/approvals/x", { decison: "approve" }), 400, /decison/],
    [() => reviewer.get("/v1/records?limit=many"), 400, /query.limit/],
    [() => reviewer.get("/v1/approvals/%00%ff"), 404, /no approval/],
    [() => admin.post("/v1/suspensions", { target: "task", name: "absent" }), 404, /no task absent/],
    [() => admin.post("/v1/suspensions", { target: "agent" }), 400, /Name the agent/],
    [() => agent.post("/v1/plans", { task: "t", calls: [{}] }), 400, /"id"/],
    [() => agent.post("/v1/handles/open", { handle: "made.up" }), 403, /handle/],
    [() => agent.post("/v1/policy", {}), 404, /no such route/],
  ]) {
    const { status: given, body } = await send();
    expect([given, body.error?.message], String(cause)).toEqual([status, expect.stringMatching(cause)]);
  }
  expect((await admin.get("/v1/records")).body).toEqual(before);
  expect((await decide(pay(1))).decision).toBe("allow");
});

test("413 reaches a client that sends everything first, and one that sends nothing", async () => {
  const { agent } = await newTenant(service);
  const body = Buffer.alloc(20 * MEGABYTE);
  const headers = { authorization: `Bearer ${agent.token}`, "content-length": body.length, connection: "close" };
  const [eager, idle] = [0, 1].map(() => request(`${service.url}/v1/events`, { method: "POST", headers }));
  const responses = Promise.all([once(eager, "response"), once(idle, "response")]);
  idle.flushHeaders();
  await once(eager.end(body), "finish");
  expect((await responses).map(([response]) => response.resume().statusCode)).toEqual([413, 413]);
});

test("a body in chunks, or with a BOM, CRLF, nulls for unset fields or megabytes of output is read", async () => {
  const { decide } = await newTenant(service);
  const saved = `\uFEFF${JSON.stringify(pay(1, { id: "p", run: null }), null, 2).replaceAll("\n", "\r\n")}`;
  expect((await decide(new Blob([JSON.stringify(pay(2))]).stream())).decision).toBe("allow");
  expect((await decide(saved)).decision).toBe("allow");
  expect((await decide(result("p", "succeeded", "word ".repeat(MEGABYTE)))).decision).toBe("allow");
});

test("every route needs a token, of a role that it lists", async () => {
  const { agent, reviewer, admin } = await newTenant(service);
  const { paths } = (await client(service.url, "").get("/openapi.json")).body;
  const allowed = [];
  for (const [path, operations] of Object.entries({ ...paths, "/metrics": { get: {} } })) {
    for (const method of Object.keys(operations)) {
      for (const token of ["", "made-up", `${agent.token}x`, agent.token.replace(/\.(.)/, ".$1$1")]) {
        const { status, headers } = await client(service.url, token)[method](path);
        expect([status, headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
      }
      const roles = [];
      for (const [role, caller] of Object.entries({ agent, reviewer, admin })) {
        if ((await caller[method](path)).status !== 403) roles.push(role);
      }
      allowed.push(`${method} ${path}: ${roles.join(" ")}`);
    }
  }
  expect(allowed).toEqual([
    "get /v1/me: agent reviewer admin",
    "post /v1/events: agent admin",
    "post /v1/plans: agent admin",
    "post /v1/handles: agent admin",
    "post /v1/handles/open: agent admin",
    "get /v1/approvals: agent reviewer admin",
    "get /v1/approvals/{id}: agent reviewer admin",
    "post /v1/approvals/{id}: reviewer admin",
    "delete /v1/approvals/{id}: agent reviewer admin",
    "get /v1/tasks: reviewer admin",
    "post /v1/tasks/{task}/end: agent admin",
    "get /v1/tasks/{task}/evidence: reviewer admin",
    "get /v1/records: reviewer admin",
    "get /v1/outcomes: agent reviewer admin",
    "post /v1/outcomes: agent reviewer admin",
    "get /v1/suspensions: reviewer admin",
    "post /v1/suspensions: admin",
    "post /v1/suspensions/lift: admin",
    "get /metrics: reviewer admin",
  ]);
});

test("a token is listed without its secret, and is refused once revoke returns", async () => {
  const { agent, tenant } = await newTenant(service);
  const token = (...args) => cli(["token", ...args, "--db", service.db, "--tenant", tenant]);
  const { stdout } = await token("list", "--json");
  expect(fromJsonLines(stdout)).toContainEqual(expect.objectContaining({ name: "clerk", role: "agent", tenant }));
  expect(stdout).not.toContain(agent.token.split(".")[1]);
  expect((await token("revoke", "clerk")).code).toBe(0);
  expect((await agent.event(pay(1))).status).toBe(401);
  expect(await token("revoke", "clerk")).toMatchObject({ code: 2, stderr: expect.stringMatching(/No token/) });
  expect(await token("create", "--name", "x", "--role", "root")).toMatchObject({ code: 2, stdout: "" });
});

test("other sites' pages and names are kept out", async () => {
  const { agent } = await newTenant(service);
  const statusWith = (headers) =>
    new Promise((resolve) => {
      const all = { authorization: `Bearer ${agent.token}`, ...headers };
      request(`${service.url}/v1/me`, { headers: all }, (response) => resolve(response.resume().statusCode)).end();
    });
  expect(await statusWith({ origin: service.url })).toBe(200);
  expect(await statusWith({ host: "localhost:8470" })).toBe(200);
  expect(await statusWith({ origin: "https://elsewhere.example" })).toBe(403);
  expect(await statusWith({ host: "elsewhere.example" })).toBe(403);
});

test("the default rate limit lets 500 simultaneous calls through", async () => {
  const { decide } = await newTenant(service);
  const answers = await Promise.all(Array.from({ length: 500 }, () => decide(pay(0.2))));
  expect(new Set(answers.map(({ decision }) => decision))).toEqual(new Set(["allow"]));
});

test("a token past its rate gets 429, which records nothing and slows no other token", async () => {
  const { agent, admin } = await newTenant(await ownService({ flags: ["--rate-limit", "3"] }));
  const answers = await Promise.all(Array.from({ length: 60 }, () => agent.event(pay(1))));
  const { 200: judged = [], 429: refused, ...others } = Object.groupBy(answers, ({ status }) => status);
  expect(others).toEqual({});
  expect(refused[0].headers.get("retry-after")).toBe("1");
  expect((await admin.get("/v1/tasks")).body).toMatchObject([{ calls: judged.length }]);
});

test("serve says what is wrong with its flags, and exits 2", async () => {
  const serve = ["serve", "--policy", service.policyFile, "--db", service.db];
  for (const [flags, cause] of [
    [["--port", new URL(service.url).port], /Cannot listen.*EADDRINUSE/],
    [["--port", "http"], /whole number/],
    [["--port", "0", "--approval-lifetime", "soon"], /takes a duration/],
    [["--port", "0", "--webhook", service.url], /CHAINBRAKE_WEBHOOK_SECRET/],
    [["--port", "0", "--policy", "absent.yaml"], /absent.yaml/],
  ]) {
    expect(await cli([...serve, ...flags])).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(cause) });
  }
});
