/** A call does not say which page is open, so input is judged by where the task has taken the browser. */
import type { Activity } from "../activity.ts";
import { DOCUMENTATION_SITES } from "../documentation-sites.ts";
import { given } from "../file-tools.ts";
import { readFile, refuseIfNamed, writeFile } from "../files.ts";
import { fetchFrom, isLoopback, sendAnywhere } from "../network.ts";
import { type Args, described, each, type Pack, type PackTool } from "../types.ts";

const BROWSER = "browser";

const saveTo = (activity: Activity, path: string): void => writeFile(activity, path);

/** Each answer shows the page. `useFile` is what the tool does with its `filename`. */
const onPage = (describe?: PackTool["describe"], useFile: typeof readFile = saveTo): PackTool =>
  described("send", (args, activity) => {
    activity.returns.add("untrusted");
    for (const path of given(args, "filename")) useFile(activity, path);
    describe?.(args, activity);
  });

function navigate(args: Args, activity: Activity): void {
  for (const url of given(args, "url").map((text) => text.trim())) {
    fetchFrom(activity, url);
    if (!isLoopback(url)) activity.reroutes.add(BROWSER);
  }
}

function enter(args: Args, activity: Activity): void {
  activity.changes = "send";
  activity.routes.add(BROWSER);
  for (const path of given(args, "paths")) readFile(activity, path);
  if (activity.returns.has("secret")) sendAnywhere(activity);
}

function runCode(args: Args, activity: Activity): void {
  refuseIfNamed(activity, given(args, "code", "function").join());
  for (const path of given(args, "bodyFile")) readFile(activity, path);
  activity.reroutes.add(BROWSER);
  sendAnywhere(activity);
}

const browser = (names: string, tool: PackTool): Record<string, PackTool> =>
  each(names.replace(/\S+/g, "browser_$&"), tool);

export const playwright: Pack = {
  marksPlaces: true,
  server: "playwright",
  safeToFetch: DOCUMENTATION_SITES,
  tools: {
    ...browser("navigate tabs", onPage(navigate)),
    ...browser(
      `click drag drop select_option type fill_form press_key handle_dialog file_upload mouse_click_xy mouse_drag_xy
      mouse_down mouse_up cookie_set localstorage_set sessionstorage_set`,
      onPage(enter),
    ),
    ...browser("set_storage_state", onPage(enter, readFile)),
    ...browser("evaluate route", onPage(runCode)),
    ...browser("run_code run_code_unsafe", onPage(runCode, readFile)),
    ...browser(
      `cookie_list cookie_get localstorage_list localstorage_get sessionstorage_list sessionstorage_get storage_state
      network_request get_config`,
      onPage((_, activity) => activity.returns.add("secret")),
    ),
    ...browser(
      `snapshot take_screenshot pdf_save find console_messages network_requests navigate_back hover mouse_move_xy
      mouse_wheel wait_for close resize install resume highlight hide_highlight annotate emulate_media network_state_set
      start_recording stop_recording route_list unroute generate_locator start_tracing stop_tracing verify_element_visible
      verify_text_visible verify_list_visible verify_value start_video stop_video video_chapter video_show_actions
      video_hide_actions cookie_delete cookie_clear localstorage_delete localstorage_clear sessionstorage_delete
      sessionstorage_clear`,
      onPage(),
    ),
  },
};
