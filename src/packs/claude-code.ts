/** The built-in tools of Claude Code and the Claude Agent SDK. */
import type { Activity } from "./activity.ts";
import { DOCUMENTATION_SITES } from "./documentation-sites.ts";
import { fetchesUrl, given, readsFiles, writesFile } from "./file-tools.ts";
import { readFile } from "./files.ts";
import { runInlineCode } from "./inline-code.ts";
import { fetchFrom, sendAnywhere } from "./network.ts";
import { describeShell } from "./shell/index.ts";
import {
  type Args,
  described,
  EARLIER_CONVERSATION,
  each,
  LOCAL_WRITE,
  type Pack,
  type PackTool,
  reading,
} from "./types.ts";

function search(args: Args, activity: Activity): void {
  const [path = "."] = given(args, "path");
  readFile(activity, path, true);
  for (const glob of given(args, "glob").flatMap((list) => list.split(/[\s,{}]+/))) {
    if (glob && !glob.startsWith("!")) readFile(activity, `${path}/${glob}`);
  }
}

function monitor(args: Args, activity: Activity): void {
  for (const url of given(args, "ws.url")) fetchFrom(activity, url);
  for (const command of given(args, "command")) describeShell(command, activity);
}

/** Stores a prompt that a later turn obeys. */
const schedules = (...content: string[]): PackTool => ({ labels: { ...LOCAL_WRITE, mayQuote: false, content } });

/** Reaches the user's own account with the provider, where others may have written too. */
const hosted = (selector: string, isRead: RegExp, describeChange: PackTool["describe"]): PackTool =>
  described("write", (args, activity) => {
    activity.returns.add("private").add("untrusted");
    if (isRead.test(given(args, selector).join())) return;
    activity.changes = "write";
    describeChange?.(args, activity);
  });

function upload(args: Args, activity: Activity): void {
  for (const path of given(args, "file_path", "file_paths", "local_path")) readFile(activity, path);
  // What is uploaded can be shared.
  if (activity.returns.has("secret")) sendAnywhere(activity);
}

export const claudeCode: Pack = {
  marksPlaces: true,
  safeToFetch: DOCUMENTATION_SITES,
  tools: {
    [EARLIER_CONVERSATION]: reading("private", "untrusted", "secret"),
    Bash: described("send", (args, activity) => describeShell(args.command, activity)),
    Monitor: described("send", monitor),
    ...each(
      "PowerShell REPL",
      described("send", (args, activity) => runInlineCode(activity, given(args, "command", "code").join("\n"))),
    ),
    Read: readsFiles("file_path"),
    NotebookRead: readsFiles("notebook_path"),
    LSP: readsFiles("filePath"),
    Grep: described("read", search),
    Write: writesFile("file_path", "content"),
    Edit: writesFile("file_path", "new_string"),
    MultiEdit: writesFile("file_path", "edits.new_string"),
    NotebookEdit: writesFile("notebook_path", "new_source"),
    WebFetch: fetchesUrl("url"),
    WebSearch: reading("untrusted"),
    ...each("Glob LS BashOutput TaskOutput mcp__ide__getDiagnostics", reading("private")),
    ...each(
      `ListMcpResources ListMcpResourcesTool ReadMcpResource ReadMcpResourceTool ReadMcpResourceDir
      ReadMcpResourceDirTool ReadNotifications`,
      reading("private", "untrusted"),
    ),
    // These steer the agent itself. The calls of a sub-agent that one starts are judged one by one.
    ...each(
      `Agent Task Workflow SendMessage ListAgents TeamCreate TeamDelete Skill SlashCommand ToolSearch RefreshMcpTools
      WaitForMcpServers TodoWrite TodoRead TaskCreate TaskGet TaskUpdate TaskList TaskStop KillShell KillBash
      EnterPlanMode ExitPlanMode AskUserQuestion ReportFindings StructuredOutput ProposeGoal PushNotification
      SendUserMessage ShowOnboardingRolePicker OfferChromeSetup CronList Sleep`,
      reading(),
    ),
    ...each("EnterWorktree ExitWorktree CronDelete", { labels: LOCAL_WRITE }),
    ...each("CronCreate ScheduleWakeup", schedules("prompt")),
    ProposeSkills: schedules("proposals"),
    Projects: hosted("method", /^project_(?:info|read|search|memory_list|memory_read)$/, upload),
    Artifact: hosted("action", /^(?:list|read|get)\w*$/, upload),
    // A trigger runs an agent elsewhere, beyond this guard.
    RemoteTrigger: hosted("action", /^(?:list|get)\w*$/, (_, activity) => sendAnywhere(activity)),
  },
};
