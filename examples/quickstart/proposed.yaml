# policy.yaml with a lower limit on refunds, to compare with `chainbrake backtest`.
version: 1
internal: [corp.example]
tools:
  read_ticket: { effect: read, returns: [untrusted], author: requester }
  read_internal_doc: { effect: read, returns: [private] }
  send_email: { effect: send, to: [to, cc] }
  refund: { effect: pay, ids: [order], amounts: [amount] }
limits:
  - { id: refunds-per-task, tools: [refund], sum: amount, max: 50, then: require_approval, approvers: finance }
