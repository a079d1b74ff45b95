import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, tempFolder } from "../support/cli.ts";
import { CONFORMING, ERAS, httpServer, site } from "./support.ts";

const SUITE = join(ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

/** The suite's exit code, which says whether every required scenario passed, and the status of each check. */
async function conformance(url, era) {
  const out = tempFolder();
  const args = [SUITE, "server", "--url", String(url), "--requirements", era, "--output-dir", out];
  const code = await new Promise((done) => execFile(process.execPath, args, (error) => done(error?.code ?? 0)));
  const checks = readdirSync(out).flatMap((folder) =>
    JSON.parse(readFileSync(join(out, folder, "checks.json"), "utf8"))
      .filter(({ status }) => status !== "INFO")
      .map(({ id, status }) => `${folder.replace(/-\d{4}-\d\d-\d\dT.*/, "")} ${id} ${status}`),
  );
  return { code, checks: checks.sort() };
}

test.each(ERAS)(
  "the conformance suite for %s gives the same results through the proxy",
  { timeout: 300_000 },
  async (era) => {
    const url = await httpServer();
    const direct = await conformance(url, era);
    expect(direct.code).toBe(0);
    expect(direct.checks.length).toBeGreaterThan(50);
    for (const server of [
      ["--url", url],
      ["--", process.execPath, CONFORMING],
    ]) {
      // The suite also calls tools and methods that do not exist.
      const proxy = await site({ tools: { "*": { effect: "read", returns: ["private"] } } }).listen(server);
      expect(await conformance(proxy, era)).toEqual(direct);
    }
  },
);
