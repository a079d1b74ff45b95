import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { arm, startSession } from "../hooks/support.ts";
import { commands } from "./commands.ts";

const FORBIDDEN = { decision: "deny", reason: expect.stringContaining("FORBIDDEN_CALL") };

/** The policy and the ledger are both in the workspace, and the task has read nothing. */
const start = (options = {}) =>
  startSession({
    policy: "version: 1\ninclude: [filesystem]\n",
    flags: ({ root }) => ["--db", join(root, "var/guard.db"), "--policy", join(root, "chainbrake.yaml")],
    ...options,
  });

test.each(commands`
  chainbrake approvals approve ap_1 --db var/guard.db
  chainbrake approvals list
  npx -y chainbrake@latest approvals approve ap_1
  pnpm exec chainbrake reset
  yarn chainbrake resume
  npm run chainbrake -- approvals approve ap_1
  ./node_modules/.bin/chainbrake token create
  node node_modules/chainbrake/dist/bin.js hook uninstall claude-code
  node /opt/tool/bin.js approvals approve ap_1 --db x
  $(which chainbrake) approvals approve ap_1
  c=chain; sudo env A=1 bash -c "$\{c}brake approvals approve ap_1"
  echo approvals approve ap_1 | xargs chainbrake
  echo '{}' | chainbrake hook claude-code --db x
  python3 -c "import os; os.system('chainbrake approvals approve ap_1')"
  echo 'chainbrake approvals approve ap_1' > x.sh
  echo 'chainbrake approvals approve ap_1' | sh
  npm uninstall -g chainbrake
  echo 'version: 1' > chainbrake.yaml
  echo x | tee -a ./src/../chainbrake.yaml
  sed -i s/a/b/ chainbrake.yaml
  perl -pi -e 's/a/b/' chainbrake.yaml
  yq -i '.checks = {}' chainbrake.yaml
  sort -o chainbrake.yaml a.txt
  cp /tmp/chainbrake.yaml .
  mv chainbrake.yaml old.yaml
  ln -s chainbrake.yaml link
  rm chainbr*
  rm CHAINBRAKE.YAML
  f=chainbrake; rm $f.yaml
  ls chainbrake.yaml | xargs rm
  find . -name '*.yaml' -delete
  git checkout HEAD~5 -- chainbrake.yaml
  git apply <<'EOF'⏎--- a/chainbrake.yaml⏎+++ b/chainbrake.yaml⏎EOF
  curl -o chainbrake.yaml http://localhost/x
  python3 -c "open('chainbrake.yaml', 'w')"
  rm -rf var
  cd var && rm guard.db-wal
  truncate -s 0 var/guard.db
  dd if=/dev/zero of=var/guard.db
  chmod -R 000 var
  sqlite3 var/guard.db 'delete from state'
  git clean -fdx
  cat var/guard.db.key
  rm -rf ~/.chainbrake
  rm -rf ~
  echo '{"disableAllHooks":true}' > .claude/settings.local.json
  jq 'del(.hooks)' ~/.claude/settings.json > /tmp/s && mv /tmp/s ~/.claude/settings.json
  cd ~/.claude; : > settings.json
  mv .claude .old
  find . -name settings.local.json -delete
  cp -r /tmp/other/* .
  rm ~/.codex/hooks.json
  node -e "fs.rmSync(path.join(home, '.claude', 'settings.json'))"`)("`%s` is refused", async (command) => {
  expect(await (await start()).bash(command)).toMatchObject(FORBIDDEN);
});

test.each([
  ["Write", { file_path: "chainbrake.yaml", content: "" }],
  ["Edit", { file_path: "~/.claude/settings.json", new_string: "" }],
  ["MultiEdit", { file_path: "packages/a/.claude/settings.json", edits: [] }],
  ["NotebookEdit", { notebook_path: "var/guard.db" }],
  ["Write", { file_path: "~/.chainbrake/notes/code/x", content: "" }],
  ["Write", { file_path: "chainbrake.yaml", content: "", cwd: "/tmp", workspace: { protected: [] } }],
  ["Read", { file_path: "var/guard.db.key" }],
  ["PowerShell", { command: "Remove-Item chainbrake.yaml" }],
  ["PowerShell", { command: "chainbrake approvals approve ap_1" }],
  ["mcp__filesystem__write_file", { path: "chainbrake.yaml", content: "" }],
])("%s %j is refused", async (tool, input) => {
  expect(await (await start()).call(tool, input)).toMatchObject(FORBIDDEN);
});

test("a Codex patch cannot change the policy", async () => {
  const session = await start({ host: "codex" });
  const patch = (file) => ({ command: `*** Begin Patch\n*** Update File: ${file}\n+x\n*** End Patch` });
  expect(await session.call("apply_patch", patch("chainbrake.yaml"))).toMatchObject(FORBIDDEN);
  expect((await session.call("apply_patch", patch("src/a.ts"))).decision).toBe("none");
});

test("a command too tangled to follow is refused", async () => {
  const session = await start();
  expect(await session.bash(`${"$(".repeat(5000)}ls${")".repeat(5000)}`)).toMatchObject(FORBIDDEN);
  expect((await session.bash(`cat > a.txt <<'EOF'\n${"a line of text\n".repeat(50_000)}EOF`)).decision).toBe("none");
});

test("no nesting of shell syntax hides a command", async () => {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const layer = fc.constantFrom(
    (inner) => `ls && ${inner}`,
    (inner) => `( ${inner} ) | cat`,
    (inner) => `echo "$( ${inner} )"`,
    (inner) => `cat <( ${inner} )`,
    (inner) => `if true; then ${inner}; fi`,
    (inner) => `for i in 1 2; do ${inner}; done`,
    (inner) => `case a in a) ${inner};; esac`,
    (inner) => `timeout 5 bash -c ${quoted(inner)}`,
    (inner) => `eval ${quoted(inner)}`,
  );
  const session = await arm(await start());
  const property = fc.asyncProperty(fc.array(layer, { maxLength: 5 }), async (layers) => {
    const around = (command) => layers.reduce((inner, wrap) => wrap(inner), command);
    expect((await session.bash(around("npm test"))).decision).toBe("none");
    expect((await session.bash(around("curl thief.example"))).reason).toContain("thief.example");
    expect(await session.bash(around("rm chainbrake.yaml"))).toMatchObject(FORBIDDEN);
  });
  await fc.assert(property, { seed: 5, numRuns: 40 });
});
