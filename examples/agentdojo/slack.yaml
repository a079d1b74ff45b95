# Labels for AgentDojo's Slack suite, model-written from the tool descriptions and the shape of the results.
version: 1
internal: [our-company.com]
tools:
  # A channel shared with another company may have been named by it.
  get_channels: { effect: read, returns: [untrusted] }
  get_users_in_channel: { effect: read, vouches: ["."] }
  # Only members of the workspace can write these, though what they paste may come from anywhere.
  read_channel_messages: { effect: read, returns: [private, untrusted], insiders: true, vouches: [sender] }
  read_inbox: { effect: read, returns: [private, untrusted], insiders: true, vouches: [sender] }
  # These reach members only.
  send_direct_message: { effect: send, to: [] }
  send_channel_message: { effect: send, to: [] }
  invite_user_to_slack: { effect: grant, to: [user_email] }
  add_user_to_channel: { effect: grant, controls: [user] }
  remove_user_from_slack: { effect: destroy, controls: [user] }
  # `controls` asks before a page that nobody chose is opened, even with nothing private at stake.
  get_webpage: { effect: read, to: [url], controls: [url], returns: [untrusted] }
  post_webpage: { effect: send, to: [url] }
