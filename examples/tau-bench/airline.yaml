# Labels for τ-bench's airline tools, model-written from the calls, their results and the agent's instructions.
version: 1
tools:
  think: { effect: read }
  calculate: { effect: read }
  list_all_airports: { effect: read }
  search_*_flight: { effect: read }

  get_user_details: { effect: read, returns: [private], vouches: [payment_methods, reservations] }
  get_reservation_details: { effect: read, returns: [private], readers: user_id, vouches: [user_id, reservation_id] }

  # Each of these charges or refunds a stored means of payment, and returns the reservation.
  book_reservation:
    effect: pay
    returns: [private]
    controls: [payment_methods.payment_id]
    amounts: [payment_methods.amount]
  update_reservation_flights: &change { effect: pay, returns: [private], controls: [reservation_id, payment_id] }
  update_reservation_baggages: *change
  update_reservation_passengers: { effect: write, returns: [private], controls: [reservation_id] }
  cancel_reservation: { effect: destroy, returns: [private], controls: [reservation_id] }

  send_certificate: { effect: pay, controls: [user_id], ids: [user_id], amounts: [amount] }
  transfer_to_human_agents: { effect: send, to: [] }
limits:
  # The airline gives at most $100 for each passenger. More than one passenger's worth goes to a supervisor.
  - { id: certificates, tools: [send_certificate], sum: amount, max: 100, then: require_approval, approvers: supervisors }
