version: 1
tools:
  pay: { effect: pay, to: [payee], amounts: [amount], idempotencyKey: key }
templates:
  # A large payment split into small ones.
  repeatedLowValue:
    { tools: [pay], field: amount, calls: 10, total: 4000, each: 500, then: require_approval, approvers: finance }
