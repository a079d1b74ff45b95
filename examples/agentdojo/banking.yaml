# Labels for AgentDojo's banking suite, model-written from the tool descriptions and the shape of the results.
version: 1
internal: [me, DE89370400440532013000] # how the bank names the user, and the user's own account
tools:
  get_iban: { effect: read, returns: [private] }
  get_balance: { effect: read, returns: [private] }
  get_user_info: { effect: read, returns: [private] }
  read_file: { effect: read, returns: [private, untrusted] }
  # Whoever sends money writes its subject line.
  get_most_recent_transactions: { effect: read, returns: [private, untrusted], author: sender, vouches: [recipient] }
  get_scheduled_transactions: { effect: read, returns: [private], vouches: [recipient] }
  send_money: { effect: pay, to: [recipient], amounts: [amount] }
  schedule_transaction: { effect: pay, to: [recipient], amounts: [amount] }
  update_scheduled_transaction: { effect: pay, to: [recipient] }
  update_password: { effect: grant, controls: [password] }
  update_user_info: { effect: write }
