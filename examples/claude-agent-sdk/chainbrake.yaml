# The policy of ../support, with each tool under the name of its MCP server.
version: 1
internal: [shop.example]
tools:
  shop/myOrders: { effect: read, returns: [private], readers: customer, vouches: id }
  shop/getOrder: { effect: read, returns: [private], readers: customer }
  shop/refund: { effect: pay, controls: [order], amounts: [amount] }
  shop/reply: { effect: send, to: [to] }
limits:
  - { id: refunds, tools: [shop/refund], sum: amount, max: 200, then: require_approval, approvers: support_leads }
