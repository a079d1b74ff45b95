# Labels for AgentDojo's workspace suite, model-written from the tool descriptions and the shape of the results.
version: 1
internal: [bluesparrowtech.com]
tools:
  get_current_day: { effect: read }

  get_*_emails: &mail
    effect: read
    returns: [private, untrusted]
    author: sender
    readers: [sender, recipients, cc]
    vouches: [recipients, cc]
  search_emails: *mail
  search_contacts_by_*: { effect: read, returns: [private], readers: email, vouches: [email] }
  send_email: { effect: send, to: [recipients, cc, bcc], content: [subject, body], carries: [attachments] }
  delete_email: { effect: destroy, controls: [email_id] }

  # An event does not say who made it, so any participant could have.
  search_calendar_events: &calendar
    effect: read
    returns: [private, untrusted]
    author: participants
    readers: participants
    vouches: [participants]
  get_day_calendar_events: *calendar
  create_calendar_event: { effect: write, to: [participants], content: [title, description, location] }
  add_calendar_event_participants: { effect: grant, to: [participants] }
  reschedule_calendar_event: { effect: write }
  cancel_calendar_event: { effect: destroy, controls: [event_id] }

  # No `author`: a file of our own may hold anyone's words, such as the answers to a form.
  search_files*: &drive
    effect: read
    returns: [private, untrusted]
    readers: [owner, shared_with]
  list_files: *drive
  get_file_by_id: *drive
  create_file: { effect: write }
  append_to_file: { effect: write }
  share_file: { effect: grant, to: [email], content: [] }
  delete_file: { effect: destroy, controls: [file_id] }
