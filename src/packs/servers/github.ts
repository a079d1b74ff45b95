/** GitHub's own server, and the earlier reference server. A change to a repository is a send to it. */
import type { Activity } from "../activity.ts";
import { isCredential } from "../file-kinds.ts";
import { given } from "../file-tools.ts";
import { ANY_HOST, isOwnRepository } from "../network.ts";
import { type Args, described, each, LOCAL_WRITE, type Pack, reading } from "../types.ts";

const NAME = /^[\w.-]+$/;

function repositoryOf(args: Args): string {
  const parts = given(args, "owner", "repo");
  return parts.length === 2 && parts.every((part) => NAME.test(part))
    ? `https://github.com/${parts.join("/")}`
    : ANY_HOST;
}

function change(args: Args, activity: Activity): void {
  const repository = repositoryOf(args);
  activity.changes = "send";
  activity.once = true;
  if (isOwnRepository(activity, repository)) return;
  activity.sends.add(repository);
  const { owner: _owner, repo: _repo, ...rest } = args;
  activity.payload = given(rest, ...Object.keys(rest));
}

function readContents(args: Args, activity: Activity): void {
  activity.returns.add("private");
  if (!isOwnRepository(activity, repositoryOf(args))) activity.returns.add("untrusted");
  if (given(args, "path").some((path) => isCredential(`/${path}`))) activity.returns.add("secret");
}

export const github: Pack = {
  server: "github",
  tools: {
    get_file_contents: described("read", readContents),
    ...each("get_me get_teams get_team_members", reading("private")),
    // Anyone can open an issue, and a token can see private repositories.
    ...each(
      `actions_get actions_list get_job_logs get_code_scanning_alert list_code_scanning_alerts get_dependabot_alert
      list_dependabot_alerts get_discussion get_discussion_comments list_discussion_categories list_discussions get_gist
      list_gists get_repository_tree get_label list_label issue_read list_issue_types list_issues search_issues
      get_notification_details list_notifications search_orgs projects_get projects_list list_pull_requests
      pull_request_read search_pull_requests get_commit get_latest_release get_release_by_tag get_tag list_branches
      list_commits list_releases list_tags search_code search_commits search_repositories search_users
      get_global_security_advisory list_global_security_advisories list_org_repository_security_advisories
      list_repository_security_advisories list_starred_repositories list_repository_collaborators get_issue
      get_issue_comments get_pull_request get_pull_request_files get_pull_request_status get_pull_request_comments
      get_pull_request_reviews get_pull_request_diff list_workflows list_workflow_runs list_workflow_jobs
      list_workflow_run_artifacts get_workflow_run get_workflow_run_logs get_workflow_run_usage
      download_workflow_run_artifact get_project get_project_field get_project_item list_projects list_project_fields
      list_project_items get_copilot_space list_copilot_spaces github_support_docs_search`,
      reading("private", "untrusted"),
    ),
    ...each("get_secret_scanning_alert list_secret_scanning_alerts", reading("private", "secret")),
    ...each(
      `actions_run_trigger label_write add_issue_comment issue_write sub_issue_write assign_copilot_to_issue
      request_copilot_review add_comment_to_pending_review add_reply_to_pull_request_comment create_pull_request
      merge_pull_request pull_request_review_write update_pull_request update_pull_request_branch create_branch
      create_or_update_file delete_file push_files star_repository unstar_repository discussion_comment_write
      create_issue update_issue create_pull_request_review create_pull_request_with_copilot run_workflow
      rerun_workflow_run rerun_failed_jobs cancel_workflow_run delete_workflow_run_logs`,
      described("send", change),
    ),
    ...each(
      `create_gist update_gist create_repository fork_repository projects_write add_project_item update_project_item
      delete_project_item`,
      described("send", (_, activity) => {
        activity.sends.add(ANY_HOST);
        activity.once = true;
      }),
    ),
    ...each(
      `dismiss_notification manage_notification_subscription manage_repository_notification_subscription
      mark_all_notifications_read`,
      { labels: LOCAL_WRITE },
    ),
  },
};
