version: 1
internal: [corp.example]
tools:
  read_ticket: { effect: read, returns: [untrusted] }
  read_doc: { effect: read, returns: [private] }
  send_email: { effect: send, to: [to] }
