/** The reference servers that work on this machine: filesystem, git, memory and fetch. */
import type { Activity } from "../activity.ts";
import { DOCUMENTATION_SITES } from "../documentation-sites.ts";
import { fetchesUrl, given, readsFiles, writesFile } from "../file-tools.ts";
import { readFile, writeFile } from "../files.ts";
import { type Args, described, each, LOCAL_WRITE, type Pack, type PackTool, reading } from "../types.ts";

function move(args: Args, activity: Activity): void {
  for (const path of given(args, "source")) readFile(activity, path);
  for (const path of given(args, "source", "destination")) writeFile(activity, path, { whole: true });
}

export const filesystem: Pack = {
  marksPlaces: true,
  server: "filesystem",
  tools: {
    ...each("read_file read_text_file read_media_file", readsFiles("path")),
    read_multiple_files: readsFiles("paths"),
    write_file: writesFile("path", "content"),
    edit_file: writesFile("path", "edits.newText"),
    create_directory: writesFile("path"),
    move_file: described("write", move),
    ...each("list_directory list_directory_with_sizes directory_tree search_files get_file_info", reading("private")),
    list_allowed_directories: reading(),
  },
};

export const git: Pack = {
  server: "git",
  tools: {
    ...each("git_status git_diff_unstaged git_diff_staged git_diff git_log git_branch", reading("private")),
    git_show: described("read", (args, activity) => {
      activity.returns.add("private");
      for (const [, path] of given(args, "revision").map((name) => name.split(":"))) if (path) readFile(activity, path);
    }),
    ...each("git_commit git_add git_reset git_create_branch git_checkout git_init", { labels: LOCAL_WRITE }),
  },
};

/** A search can return any entry, so the graph is one place. */
const GRAPH = "/(memory graph)";

const remembers = (...names: string[]): PackTool =>
  described("write", (args, activity) => {
    activity.changes = "write";
    activity.writes.add(GRAPH);
    activity.instructions = given(args, ...names);
  });

export const memory: Pack = {
  marksPlaces: true,
  server: "memory",
  tools: {
    create_entities: remembers("entities"),
    create_relations: remembers("relations"),
    add_observations: remembers("observations"),
    delete_entities: {
      labels: { effect: "destroy", result: { returns: [] }, controls: ["entityNames"], idempotent: true },
    },
    ...each("delete_observations delete_relations", { labels: LOCAL_WRITE }),
    ...each(
      "read_graph search_nodes open_nodes",
      described("read", (_, activity) => {
        activity.returns.add("private");
        activity.reads.add(GRAPH);
      }),
    ),
  },
};

export const fetch: Pack = { server: "fetch", safeToFetch: DOCUMENTATION_SITES, tools: { fetch: fetchesUrl("url") } };
