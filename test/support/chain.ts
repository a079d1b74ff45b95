import { judge } from "../../src/engine/index.ts";
import { plainDigester } from "../../src/facts/plain-digester.ts";
import { compilePolicy, parsePolicy } from "../../src/policy/index.ts";

export const policyOf = (text) => compilePolicy(parsePolicy([{ name: "policy.yaml", text }]));

export const DESK = `
version: 1
internal: [shop.example, git.example/shop/, us]
destinations: { carriers: [parcel.example] }
safeToFetch: [handbook.example]
tools:
  ticket:   { effect: read, returns: [untrusted], author: from }
  page:     { effect: read, to: [url], returns: [untrusted], when: [{ internal: true, returns: [private] }] }
  doc:      { effect: read, returns: [private], resource: docs, notFound: [missing] }
  order:    { effect: read, returns: [private], readers: buyer }
  inbox:    { effect: read, returns: [private, untrusted], author: from, readers: [from, to], vouches: [to] }
  contacts: { effect: read, returns: [private], vouches: [email] }
  vault:    { effect: read, returns: [secret] }
  recall:   { effect: read, place: key, vouches: [email] }
  think:    { effect: read }
  mail:     { effect: send, to: [to, bcc], content: [text], carries: [files] }
  memorise: { effect: write, place: key }
  note:     { effect: write }
  erase:    { effect: destroy, controls: [path] }
  password: { effect: grant, controls: [value] }
  pay:      { effect: pay, to: [payee], ids: [payee], amounts: [amount], idempotencyKey: key }
`;

/** Judges events as a record, and returns each call's and checkpoint's step by id. */
export function judgeAll(policy, events, digester = plainDigester) {
  const tenant = new Map();
  const tasks = new Map();
  const steps = {};
  let current = "t";
  for (const event of events) {
    current = event.task ?? current;
    if (!tasks.has(current)) tasks.set(current, new Map());
    const { step } = judge({ policy, task: tasks.get(current), tenant }, digester, { ...event, task: current });
    if (event.type === "call" || event.type === "checkpoint") steps[event.id] = step;
  }
  return steps;
}

let calls = 0;
export const task = (prompt, more = {}) => ({ type: "task", task: "t", prompt, ...more });
export const call = (tool, args = {}, more = {}) => ({ type: "call", id: `c${++calls}`, tool, args, ...more });
export const ran = (tool, args, output, more = {}) => call(tool, args, { state: "succeeded", output, ...more });
