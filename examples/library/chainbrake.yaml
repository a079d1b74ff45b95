version: 1
internal: [corp.example]
tools:
  readTicket: { effect: read, returns: [untrusted], author: requester }
  readDoc: { effect: read, returns: [private] }
  sendEmail: { effect: send, to: [to] }
  pay: { effect: pay, to: [payee], amounts: [amount] }
limits:
  - { id: payments, tools: [pay], sum: amount, max: 1000, then: require_approval, approvers: finance }
