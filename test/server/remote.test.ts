import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectGuard, createGuard, guardOver, memoryStore, NoEffectError, remoteBackend } from "../../src/index.ts";
import { eventually, newTenant, POLICY, sharedService } from "./support.ts";

const service = sharedService();

async function guards() {
  const { agent, colleague, reviewer, admin } = await newTenant(service);
  const connecting = Object.entries({ agent, colleague, reviewer, admin }).map(async ([role, { token }]) => [
    role,
    await connectGuard({ url: service.url, token }),
  ]);
  return Object.fromEntries(await Promise.all(connecting));
}

const paying = (amount) => ({ tool: "pay", args: { amount } });
const mailing = (to) => ({ tool: "send_mail", args: { to } });
const reading = { tool: "read_mail", args: {} };
const failing = (error) => () => Promise.reject(error);

/** Uses all of the library, and returns what it saw. */
async function tour({ agent, reviewer, admin }) {
  const seen = [];
  const note = async (work) => seen.push(await work.catch((error) => error.step?.codes ?? error.code ?? error.message));
  const task = await agent.startTask({ id: "a/b ü?", agent: "clerk" });
  await note(task.checkPlan([paying(60), paying(61)]).then((steps) => steps.map(({ decision }) => decision)));
  await note(task.call(paying(90), failing(new NoEffectError("declined"))));
  await note(task.call({ id: "lost", ...paying(80) }, failing(new Error("timed out"))));
  await note(agent.outcomes().then((calls) => calls.map(({ id }) => id)));
  await note(task.call(paying(70), () => "paid"));
  await task.reconcile("lost", { state: "failed" });
  await note(task.call(paying(70), () => "paid"));
  await note(task.recordRan(paying(50)).then(({ monitored }) => monitored));

  const wiring = task.call({ tool: "wire", args: { amount: 5n } }, () => "wired", { waitForApproval: true });
  await eventually(() => reviewer.approvals.list()).toHaveLength(1);
  const [{ id }] = await reviewer.approvals.list();
  await reviewer.approvals.approve(id, { by: { name: "controller", groups: ["finance"] } });
  await note(wiring);

  const child = await task.delegate({ tools: ["read_mail"], by: "code" });
  await note(child.call(paying(0), () => "paid").catch(({ step }) => step.codes.includes("DELEGATION_EXCEEDED")));
  await child.call(reading, () => new Map([["subject", "figures"]]));
  await note(task.call(mailing(new Set(["a@outside.example"])), () => "sent"));
  await task.prompt("Carry on");
  await note(task.checkpoint().then(({ decision }) => decision));

  await admin.suspend({ target: "agent", name: "clerk", by: "operator" });
  await note(task.call(reading, () => "read"));
  await note(admin.suspensions().then((all) => all.map(({ name, by }) => [name, by])));
  await admin.resume({ target: "agent", name: "clerk", by: "operator" });
  await note(agent.startTask({ id: task.id, prompt: "Something else" }));
  await task.end();
  await note(task.call(reading, () => "read"));
  return seen;
}

test("the library behaves over the service as it does over a store", async () => {
  const local = createGuard({ policy: POLICY, store: memoryStore() });
  const expected = await tour({ agent: local, reviewer: local, admin: local });
  expect(expected.flat()).toEqual(expect.arrayContaining(["wired", "LETHAL_TRIFECTA", "SUSPENDED", "TASK_ENDED"]));
  expect(await tour(await guards())).toEqual(expected);
});

test("an output that cannot travel keeps its labels", async () => {
  const task = await (await guards()).agent.startTask();
  await task.call(reading, () => new Response("the figures"));
  expect((await task.authorize(mailing("a@outside.example"))).allowed).toBe(false);
});

test("an output past the body limit takes its declared labels", async () => {
  const task = await (await guards()).agent.startTask();
  const large = "x".repeat(9 * 1024 * 1024);
  expect(await task.call(reading, () => large)).toHaveLength(large.length);
  expect((await task.authorize(mailing("a@outside.example"))).allowed).toBe(false);
});

test("a handle carries the chain to another agent's process", async () => {
  const { agent, colleague } = await guards();
  const task = await agent.startTask();
  await task.call(reading, () => "the figures");
  await expect(colleague.task(task.id).authorize(reading)).rejects.toMatchObject({ code: "FORBIDDEN" });
  const resumed = await colleague.resumeTask(await task.handle());
  expect((await resumed.authorize(mailing("a@outside.example"))).answer.codes).toContain("LETHAL_TRIFECTA");
});

test("a task is declared with its first event, once, where the host asks for that", async () => {
  const { agent } = await guards();
  const submit = (id) => agent.submit({ type: "call", task: "new", id, ...paying(60) }, { declare: {} });
  const answers = await Promise.all([submit("a"), submit("b")]);
  expect(answers.map(({ decision }) => decision).sort()).toEqual(["allow", "block"]);
});

test("a wrong token, tenant or address is named", async () => {
  await expect(connectGuard({ url: service.url, token: "made-up" })).rejects.toThrow(/unknown or revoked/);
  await expect(connectGuard({ url: "localhost:8470", token: "x" })).rejects.toThrow(/url must be/);
  await expect(connectGuard({ url: service.url, token: undefined })).rejects.toThrow(/token must be/);
  await expect((await guards()).agent.forTenant("other").startTask()).rejects.toThrow(/not other/);
});

test.each([
  ["a page", (response) => response.end("<html>Sign in</html>")],
  ["an object without a decision", (response) => response.end("{}")],
  ["an error", (response) => response.writeHead(502).end('{"decision":"allow"}')],
  ["a redirect", (response) => response.writeHead(307, { location: "/" }).end()],
  ["half an answer", (response) => response.write('{"decision":"allow"')],
  ["a closed connection", (response) => response.destroy()],
  ["silence", () => {}],
])("no call runs on %s", async (_, respond) => {
  const server = createServer((_, response) => respond(response)).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const backend = remoteBackend({ url: `http://127.0.0.1:${server.address().port}`, token: "x", timeoutMs: 300 });
  const tool = vi.fn();
  await expect(guardOver(backend).task("t").call(reading, tool)).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
  expect(tool).not.toHaveBeenCalled();
});
