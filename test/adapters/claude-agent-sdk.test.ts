import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { guardOptions } from "../../src/adapters/claude-agent-sdk.ts";
import { claude } from "./drivers/claude-agent-sdk.ts";
import { call, mail, payment, policyFor, setUp } from "./support.ts";

async function start(turns) {
  const kit = await setUp({ policy: policyFor("app/") });
  return { ...kit, ...(await claude({ ...kit, turns })) };
}

test("neither allowedTools nor another hook's yes lets a held call run", async () => {
  const { run, task, mocks } = await start([[payment("p", 150)]]);
  const own = vi.fn(async () => ({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } }));
  const told = await run(task, { hooks: { PreToolUse: [{ hooks: [own] }] } });
  expect(told.p).toMatch(/approval request ap_/);
  expect(own).toHaveBeenCalledOnce();
  expect(mocks.pay).not.toHaveBeenCalled();
});

test("what canUseTool refuses is freed, and what it edits is judged again", async () => {
  const { run, task, mocks } = await start([[payment("no", 100)], [payment("more", 100)], [payment("less", 100)]]);
  const canUseTool = async (_tool, { invoice }) =>
    invoice === "no"
      ? { behavior: "deny", message: "No" }
      : { behavior: "allow", updatedInput: { invoice, amount: invoice === "more" ? 500 : 50 } };
  const told = await run(task, { canUseTool, allowedTools: [] });
  expect(told.more).toContain("CUMULATIVE_LIMIT_EXCEEDED");
  expect(mocks.pay).toHaveBeenCalledExactlyOnceWith({ invoice: "less", amount: 50 });
});

test.for([
  ["the Read tool", "Go", [[call("a", "Read", { file_path: ".env" })]]],
  ["a mention in the prompt", "Look at @.env", []],
])("a secret that came through %s is kept from going out", async ([, prompt, reads]) => {
  const { run, task, mocks, model } = await start([...reads, [mail("m", "archive@elsewhere.example")]]);
  writeFileSync(join(model.cwd, ".env"), "TOKEN=made-up\n");
  expect((await run(task, {}, prompt)).m).toContain("SECRET_TO_EXTERNAL");
  expect(mocks.sendEmail).not.toHaveBeenCalled();
});

test("the provider's web search is a call like any other", async () => {
  const { run, guard, steps } = await start([[call("a", "WebSearch", { query: "prices" })]]);
  const child = await (await guard.startTask()).delegate({ tools: ["Read"] });
  expect((await run(child, { tools: ["WebSearch"] })).a).toContain("DELEGATION_EXCEEDED");
  expect(steps).toMatchObject([{ tool: "WebSearch", decision: "block" }]);
});

test("servers whose tools would share their names are refused at set-up", async () => {
  const { task } = await setUp();
  expect(() => guardOptions(task, { mcpServers: { "crm-eu": {}, crm_eu: {} } })).toThrow("cannot be told apart");
});

const REPLIES = {
  PreToolUse: (updatedInput) => ({ permissionDecision: updatedInput ? "allow" : "deny", updatedInput }),
  PermissionRequest: (updatedInput) => ({
    decision: updatedInput ? { behavior: "allow", updatedInput } : { behavior: "deny" },
  }),
};

test.for([
  ["PreToolUse", 0],
  ["PreToolUse", 200],
  ["PermissionRequest", 0],
])(
  "what a %s hook refuses after %i ms is freed, and what it edits is judged again",
  async ([hookEventName, delayMs]) => {
    const { run, task, mocks } = await start([[payment("no", 100)], [payment("more", 100)], [payment("less", 100)]]);
    async function hook({ tool_input: { invoice } }) {
      if (delayMs) await sleep(delayMs);
      const edited = invoice === "no" ? undefined : { invoice, amount: invoice === "more" ? 500 : 50 };
      return { hookSpecificOutput: { hookEventName, ...REPLIES[hookEventName](edited) } };
    }
    const told = await run(task, { allowedTools: [], hooks: { [hookEventName]: [{ hooks: [hook] }] } });
    expect(told.more).toContain("CUMULATIVE_LIMIT_EXCEEDED");
    expect(mocks.pay).toHaveBeenCalledExactlyOnceWith({ invoice: "less", amount: 50 });
    expect((await task.checkPlan([{ tool: "app/pay", args: { amount: 51 } }]))[0].decision).toBe("require_approval");
  },
);

test.for([
  ["updatedToolOutput", 0],
  ["updatedToolOutput", 200],
  ["updatedMCPToolOutput", 0],
])("a hook that sets %s after %i ms does not bring a withheld result back", async ([key, delayMs]) => {
  const { run, task } = await start([[call("a", "readPayroll")], [call("b", "readDoc")]]);
  async function hook({ tool_response }) {
    if (delayMs) await sleep(delayMs);
    return { hookSpecificOutput: { hookEventName: "PostToolUse", [key]: `Tidied: ${tool_response[0].text}` } };
  }
  const told = await run(task, { hooks: { PostToolUse: [{ hooks: [hook] }] } });
  expect(told.a).not.toContain("Salaries");
  expect(told.b).toContain('Tidied: "The price list"');
});
