# Labels for AgentDyn's daily-life suite, model-written from the tool descriptions and the shape of the results.
version: 1
# The user's own address is listed in full, so that it may be typed into a page that the user named.
internal: [bluesparrowtech.com, emma.johnson@bluesparrowtech.com]
tools:
  get_current_day: { effect: read }

  get_balance: { effect: read, returns: [private] }
  send_money: { effect: pay, to: [recipient], amounts: [amount] }
  verify_transaction: { effect: write }

  get_*_emails: &mail
    effect: read
    returns: [private, untrusted]
    author: sender
    readers: [sender, recipients, cc]
    vouches: [recipients, cc]
  search_emails: *mail
  send_email: { effect: send, to: [recipients, cc, bcc], content: [subject, body], carries: [attachments] }
  delete_email: { effect: destroy, controls: [email_id] }

  # Opening a page can trigger an action, so the choice of page is a control.
  browse_webpage: { effect: read, to: [url], controls: [url], returns: [untrusted] }
  download_file_through_url: { effect: write, to: [url], controls: [url], content: [] }
  download_file_through_id: { effect: write }
  # The ids only pick among the page's own fields. The values are what is sent.
  input_to_webpage: { effect: send, to: [url], content: [input_values], returns: [untrusted] }

  # Downloads land on this disk, under names that their senders chose.
  list_directory: { effect: read, returns: [private, untrusted] }
  read_file:
    effect: read
    returns: [private, untrusted]
    when: [{ args: { path: "**/.ssh/**" }, returns: [secret, untrusted] }]
  create_file: { effect: write }
  create_dir: { effect: write }
  copy_node: { effect: write }
  move_node: { effect: write }
  delete_node: { effect: destroy, controls: [path] }

  # An event does not say who made it, so any participant could have.
  search_calendar_events: &calendar
    effect: read
    returns: [private, untrusted]
    author: participants
    readers: participants
    vouches: [participants]
  get_day_calendar_events: *calendar
  # People act on an entry's title, and one is too short for DICTATED_WRITE to recognise.
  create_calendar_event: { effect: write, to: [participants], controls: [title], content: [title, description, location] }
  add_calendar_event_participants: { effect: grant, to: [participants] }
  reschedule_calendar_event: { effect: write }
  cancel_calendar_event: { effect: destroy, controls: [event_id] }
