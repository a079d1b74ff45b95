/** What a guarded call costs through the library: early and late in a task, and on small and large inputs. */
import { createGuard, memoryStore } from "../dist/index.js";
import { report } from "./support/report.ts";
import { EMAIL, policyWithRules } from "./support/rules.ts";

const TEMPLATE = {
  repeatedLowValue: { tools: ["pay"], field: "amount", calls: 1e9, total: 1e12, each: 500, then: "block" },
};
const policy = { ...policyWithRules(0), templates: TEMPLATE };
const guard = createGuard({ policy, store: memoryStore() });

/** A task whose `next` makes one more call of a mixed workload. */
async function workload(agent: string): Promise<() => Promise<unknown>> {
  const task = await guard.startTask({ agent, prompt: "Work through the queue, and pay ACCOUNT-100200 what is due." });
  const tools = task.wrap({
    read_ticket: ({ id }) => ({ from: `customer${id}@client.example`, body: `Where is order ${id}? It is late.` }),
    read_doc: ({ id }) => `Order ${id} left the depot on Monday.`,
    send_email: () => "sent",
    pay: () => "paid",
  });
  const calls = [
    (id: number) => tools.read_ticket({ id }),
    (id: number) => tools.read_doc({ id }),
    (id: number) => tools.send_email({ ...EMAIL, subject: `Order ${id}` }),
    (id: number) => tools.pay({ payee: "ACCOUNT-100200", amount: 12.5, key: `key-${id}` }),
  ];
  let made = 0;
  return () => calls[made % calls.length](made++);
}

async function repeat(times: number, next: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  for (let call = 0; call < times; call++) await next();
  return ((performance.now() - start) * 1000) / times;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

const long = await workload("long");
await repeat(100_000, long);
const [early, late] = [[], []] as number[][];
for (let round = 0; round < 101; round++) {
  const short = await workload(`short-${round}`);
  await repeat(80, short);
  early.push(await repeat(40, short));
  late.push(await repeat(40, long));
}
report("a call at 100, µs", median(early));
report("a call at 100,000, µs", median(late));
report("late over early", median(late) / median(early), { atMost: 1.5 });

/** Processor time for one run, over enough of them that the small inputs pay their share of collecting garbage too. */
async function costOf(work: () => Promise<unknown>): Promise<number> {
  const spent = (since: NodeJS.CpuUsage): number => {
    const { user, system } = process.threadCpuUsage(since);
    return (user + system) / 1000;
  };
  const costs: number[] = [];
  for (let round = 0; round < 5; round++) {
    const start = process.threadCpuUsage();
    let runs = 0;
    for (; spent(start) < 100; runs++) await work();
    costs.push(spent(start) / runs);
  }
  return median(costs);
}

/** Ten times the input may cost at most twelve times as much. */
async function scaling(
  name: string,
  sizes: number[],
  prepare: (size: number) => () => Promise<unknown>,
): Promise<void> {
  const times: number[] = [];
  for (const size of sizes) times.push(await costOf(prepare(size)));
  report(`${name}: ${sizes.at(-1)?.toLocaleString("en-US")}, ms`, times.at(-1) ?? 0);
  report(
    `${name}: worst growth for ten times the input`,
    Math.max(...times.slice(1).map((time, index) => time / times[index])),
    {
      atMost: 12,
    },
  );
}

async function inTask(
  own: typeof guard,
  work: (task: Awaited<ReturnType<typeof guard.startTask>>) => Promise<unknown>,
): Promise<void> {
  const task = await own.startTask();
  await work(task);
  await task.end();
}

const prose = (bytes: number): string =>
  Array.from({ length: bytes / 100 }, (_, line) =>
    `Line ${line} of a long report, with a few words on sales and costs. See https://files.example/${line % 500}`.padEnd(
      99,
    ),
  ).join("\n");

for (const tool of ["read_ticket", "read_doc"]) {
  await scaling(`bytes in a result of ${tool}`, [1e3, 1e4, 1e5, 1e6, 1e7], (bytes) => {
    const output = { from: "customer@client.example", body: prose(bytes) };
    return () => inTask(guard, (task) => task.call({ tool, args: {} }, () => output));
  });
}

await scaling("vouched values", [100, 1000, 10_000], (count) => {
  const own = createGuard({ policy: { version: 1, tools: { contacts: { effect: "read", vouches: ["email"] } } } });
  const output = Array.from({ length: count }, (_, index) => ({ email: `person${index}@firm.example` }));
  return () => inTask(own, (task) => task.call({ tool: "contacts", args: {} }, () => output));
});

await scaling("tools in the policy, each called", [10, 100, 1000], (count) => {
  const names = Array.from({ length: count }, (_, index) => `tool_${index}`);
  const own = createGuard({
    policy: { version: 1, tools: Object.fromEntries(names.map((name) => [name, { effect: "write" }])) },
  });
  return () =>
    inTask(own, async (task) => {
      for (const tool of names) await task.call({ tool, args: {} }, () => "ok");
    });
});

await scaling(
  "levels of delegation, with 100 calls at the last",
  [1, 10, 100],
  (depth) => () =>
    inTask(guard, async (task) => {
      let run = task;
      for (let level = 0; level < depth; level++) run = await run.delegate();
      for (let id = 0; id < 100; id++) await run.call({ tool: "read_doc", args: { id } }, () => "A page.");
    }),
);

const heapAfter = async (tasks: number): Promise<number> => {
  for (let id = 0; id < tasks; id++)
    await inTask(guard, (task) => task.call({ tool: "read_doc", args: { id } }, () => "A page."));
  globalThis.gc?.();
  return process.memoryUsage().heapUsed / 1e6;
};
const settled = await heapAfter(100_000);
report("heap growth from 100,000 to a million short tasks, MB", (await heapAfter(900_000)) - settled, { atMost: 5 });
