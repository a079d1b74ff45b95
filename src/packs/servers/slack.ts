import { each, type Pack, reading } from "../types.ts";

export const slack: Pack = {
  server: "slack",
  tools: {
    // Guests and shared channels let outsiders write, and any member can name a channel or edit a profile.
    ...each("slack_get_channel_history slack_get_thread_replies", {
      labels: { effect: "read", result: { returns: ["private", "untrusted"], author: ["messages.user"] } },
    }),
    ...each("slack_list_channels slack_get_users slack_get_user_profile", reading("private")),
    ...each("slack_post_message slack_reply_to_thread", {
      labels: { effect: "send", to: ["channel_id"], content: ["text"], result: { returns: [] } },
    }),
    slack_add_reaction: {
      labels: { effect: "send", to: ["channel_id"], content: ["reaction"], idempotent: true, result: { returns: [] } },
    },
  },
};
