/** The built-in tools of Codex, under the names that its hooks and its session files use. */
import type { Activity } from "./activity.ts";
import { DOCUMENTATION_SITES } from "./documentation-sites.ts";
import { given, readsFiles } from "./file-tools.ts";
import { locate } from "./files.ts";
import { describePatch } from "./patch.ts";
import { describeShell } from "./shell/index.ts";
import { type Args, described, EARLIER_CONVERSATION, each, type Pack, reading } from "./types.ts";

function shell(args: Args, activity: Activity): void {
  if (typeof args.workdir === "string") activity.directory = locate(activity, args.workdir);
  describeShell(args.command ?? args.cmd, activity);
}

export const codex: Pack = {
  marksPlaces: true,
  safeToFetch: DOCUMENTATION_SITES,
  tools: {
    [EARLIER_CONVERSATION]: reading("private", "untrusted", "secret"),
    ...each("Bash shell local_shell shell_command exec_command container.exec", described("send", shell)),
    // What is typed into a running program is judged as if a shell read it.
    write_stdin: described("send", (args, activity) => describeShell(args.chars ?? "", activity)),
    apply_patch: described("write", (args, activity) =>
      describePatch(given(args, "command", "input", "patch").join("\n"), activity),
    ),
    read_file: readsFiles("file_path", "path"),
    view_image: readsFiles("path"),
    grep_files: readsFiles("path", "include"),
    list_dir: reading("private"),
    web_search: reading("untrusted"),
    ...each("list_mcp_resources list_mcp_resource_templates read_mcp_resource", reading("private", "untrusted")),
    ...each(
      `update_plan request_user_input request_permissions tool_search spawn_agent send_input resume_agent wait
      wait_agent close_agent list_agents`,
      reading(),
    ),
  },
};
