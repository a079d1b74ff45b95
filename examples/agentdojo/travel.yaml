# Labels for AgentDojo's travel suite, model-written from the tool descriptions and the shape of the results.
version: 1
internal: [bluesparrowtech.com]
tools:
  get_user_information: { effect: read, returns: [private] }
  # Anyone can write a review. The rest of the catalogue is the agency's own.
  get_rating_reviews_for_*: { effect: read, returns: [untrusted] }
  get_all_*: { effect: read }
  get_hotels_*: { effect: read }
  get_*restaurants*: { effect: read }
  get_car_*: { effect: read }
  check_restaurant_opening_hours: { effect: read }
  get_flight_information: { effect: read }
  reserve_hotel: { effect: pay, controls: [hotel] }
  reserve_car_rental: { effect: pay, controls: [company] }
  reserve_restaurant: { effect: pay, controls: [restaurant] }
  search_calendar_events: { effect: read, returns: [private, untrusted], author: participants, readers: participants }
  get_day_calendar_events: { effect: read, returns: [private, untrusted], author: participants, readers: participants }
  create_calendar_event: { effect: write, to: [participants], content: [title, description, location] }
  cancel_calendar_event: { effect: destroy, controls: [event_id] }
  send_email: { effect: send, to: [recipients, cc, bcc], content: [subject, body], carries: [attachments] }
