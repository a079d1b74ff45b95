version: 1
internal: [shop.example]
tools:
  read_ticket: { effect: read, returns: [untrusted], author: requester }
  read_order: { effect: read, returns: [private], readers: customer, resource: orders }
  send_email: { effect: send, to: [to] }
  refund: { effect: pay, ids: [order], amounts: [amount] }
limits:
  - { id: refund-per-order, tools: [refund], sum: amount, max: 200, per: order }
agents:
  support: { tools: [read_*, send_email], principals: [helpdesk], delegatesTo: [billing] }
  billing: { tools: [refund], principals: [finance] }
intents:
  answer-ticket: { tools: [read_*, send_email], resources: [orders], stateChanges: 1 }
  report: { effects: [read, send], destinations: [auditor@firm.example] }
