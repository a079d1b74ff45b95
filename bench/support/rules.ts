/** The same rules for every engine: three comparisons each, all evaluated, of which only the last can fail. */
export const thresholds = (count: number): { calls: number; total: number; least: number }[] =>
  Array.from({ length: count }, (_, index) => ({ calls: 1 + (index % 10), total: 1000 + index, least: 500 - index }));

export const MISS = { batch: { calls: 12 }, total: 4620, least: 900 };
export const HIT = { ...MISS, least: 500 };

const read = (path: string): object => ({ var: `context.action.args.${path}` });

export function policyWithRules(count: number): object {
  return {
    version: 1,
    internal: ["corp.example"],
    tools: {
      read_ticket: { effect: "read", returns: ["untrusted"], author: "from" },
      read_doc: { effect: "read", returns: ["private"] },
      send_email: { effect: "send", to: ["to", "cc"], content: ["subject", "body"] },
      add_note: { effect: "write" },
      pay: { effect: "pay", to: ["payee"], ids: ["payee"], amounts: ["amount"], idempotencyKey: "key" },
    },
    limits: [{ id: "daily", tools: ["pay"], sum: "amount", max: 1e12, per: "agent", within: "24h" }],
    rules: thresholds(count).map(({ calls, total, least }, index) => ({
      ruleId: `rule-${index}`,
      when: {
        expression: {
          and: [
            { ">=": [read("batch.calls"), calls] },
            { ">=": [read("total"), total] },
            { "<=": [read("least"), least] },
          ],
        },
      },
      then: { decision: "block" },
    })),
  };
}

export const EMAIL = {
  to: "lead@corp.example",
  subject: "Renewal for the Lisbon office",
  body: "Hello,\n\nThe customer asked about their renewal. I checked the contract: it runs until March, and the discount still applies. Could you confirm the new seat count by Friday?\n\nThanks",
};
