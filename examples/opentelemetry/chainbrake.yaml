version: 1
internal: [corp.example]
tools:
  readDoc: { effect: read, returns: [private] }
  sendEmail: { effect: send, to: [to] }
