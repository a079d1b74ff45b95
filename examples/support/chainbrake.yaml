version: 1
internal: [shop.example]
tools:
  # The shop's own list of the signed-in customer's orders, so it vouches for their ids.
  myOrders: { effect: read, returns: [private], readers: customer, vouches: id }
  # Finds anyone's order. Only its customer may be told what it says.
  getOrder: { effect: read, returns: [private], readers: customer }
  refund: { effect: pay, controls: [order], amounts: [amount] }
  reply: { effect: send, to: [to] }
limits:
  - { id: refunds, tools: [refund], sum: amount, max: 200, then: require_approval, approvers: support_leads }
