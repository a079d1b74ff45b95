/** The ordinary English from which labels are guessed. */

/** `sendEmail`, `send_emails` and `send-email` all give `send` and `email`. */
export function wordsOf(text: string): string[] {
  const spaced = text.replace(/([a-z\d])([A-Z])/g, "$1 $2").replace(/([A-Z])([A-Z][a-z]{2})/g, "$1 $2");
  return (spaced.toLowerCase().match(/\p{L}+/gu) ?? []).map((word) => word.replace(/(?<=..[^su])s$/, ""));
}

/** Finds the first of some words that is in the list. */
function anyOf(list: string): (words: string[]) => string | undefined {
  const known = new Set(wordsOf(list));
  return (words) => words.find((word) => known.has(word));
}

export const reads = anyOf(`get read list search searches find fetch fetches query lookup look view show describe check
  count browse retrieve inspect return calculate grep glob visit navigate`);
export const destroys = anyOf("delete remove drop destroy erase purge wipe cancel revoke terminate truncate kill rm");
export const pays = anyOf("pay refund charge purchase buy withdraw wire payout book reserve checkout");
export const grants = anyOf("grant share invite authorize authorise approve permit");
export const sends = anyOf("send post publish reply forward upload notify submit push export tweet broadcast transfer");
export const executes = anyOf(
  "run exec execute execution eval bash shell terminal interpreter python script call invoke",
);
export const writes =
  anyOf(`write create update set add edit append save store put insert modify change move copy rename
  make schedule reschedule download mark reset replace patch upsert`);

export const money = anyOf("money payment transaction fund");
export const access = anyOf("password permission role access acl member membership credential token");
export const secret = anyOf("secret password credential token vault env apikey key");
export const web = anyOf("web webpage website url http browse browser");

export const link = anyOf("url uri href link endpoint webhook host hostname domain website");
export const person =
  anyOf(`to cc bcc recipient receiver payee beneficiary destination participant attendee invitee guest
  email iban phone channel`);
/** These name a destination only in a call that sends, pays or grants. */
export const party = anyOf("user username account customer member address target contact");
export const amount = anyOf("amount total price cost cents sum");
export const attachment = anyOf("attachment file filename filepath path document");
export const place = anyOf("path filepath filename");
export const target = anyOf("id name path filepath filename key");
export const prose = anyOf("body text content message subject title description note comment memo summary reason");

export const author = anyOf("from sender author owner requester creator reporter");
export const reader = anyOf("from sender owner to recipient cc participant attendee shared");
