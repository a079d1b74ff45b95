import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { cli, ROOT } from "../support/cli.ts";

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const prose = (page) => read(page).replace(/```.*?```/gs, "");
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
const anchorsOf = (page) => Array.from(prose(page).matchAll(/^#+ (.*)/gm), ([, heading]) => anchorOf(heading));

const manual = globSync("docs/*.md", { cwd: ROOT });

test.each([...globSync("*.md", { cwd: ROOT }), ...manual])("each link in %s leads somewhere", (page) => {
  const links = prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g);
  const broken = [...links].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README lists each page of the manual", () => {
  expect(manual.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

/** The help of a command and of each command under it, by name. */
async function helpPages(...command) {
  const { stdout } = await cli([...command, "--help"]);
  const listed = /^Commands:\n(.*?)(\n\n|$(?!\n))/ms.exec(stdout)?.[1] ?? "";
  const pages = { [command.join(" ")]: stdout };
  for (const [, name] of listed.matchAll(/^ {2}(?!help\b)([\w-]+)/gm))
    Object.assign(pages, await helpPages(...command, name));
  return pages;
}

test("each command's help has an example of it", async () => {
  const pages = await helpPages();
  expect(Object.keys(pages)).toContain("approvals approve");
  const without = Object.keys(pages).filter(
    (name) => !new RegExp(`Examples?:.*chainbrake ${name}`, "s").test(pages[name]),
  );
  expect(without).toEqual([]);
});
