import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";
const folders = [
  ...(process.env.PATH ?? "").split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
];
const bin = folders.find((folder) => existsSync(join(folder, "initdb")));

/** Where programs are required, a missing PostgreSQL fails the tests instead. */
export const skipPostgres = !bin && !process.env.CHAINBRAKE_REQUIRE_PROGRAMS;
if (skipPostgres) console.warn("PostgreSQL (initdb) is not installed: skipping its tests.");

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

export async function sql(url, text, parameters?) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, parameters)).rows;
  } finally {
    await client.end();
  }
}

export function freePort(): Promise<number> {
  return new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address();
      server.close(() => resolve(port));
    });
  });
}

/** A server of its own, in a temporary folder, on a free loopback port. */
export async function startPostgres() {
  if (!bin) throw new Error("PostgreSQL (initdb) is not installed.");
  const folder = mkdtempSync(join(tmpdir(), "chainbrake-pg-"));
  // PostgreSQL refuses to run as root.
  const nobody = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  const user = process.getuid?.() === 0 ? { uid: nobody("-u"), gid: nobody("-g") } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const data = join(folder, "data");
  const run = (program, ...args) =>
    promisify(execFile)(join(bin, program), ["-D", data, ...args], { cwd: folder, ...user });
  await run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  const port = await freePort();
  const url = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  const start = () =>
    run("pg_ctl", "-l", join(folder, "log"), "-w", "-o", `-h 127.0.0.1 -p ${port} -k ${folder}`, "start");
  const halt = () => run("pg_ctl", "-m", "immediate", "-w", "stop");
  await start();
  return {
    /** The folder of the server's files. */
    data,
    start,
    /** Stops as a crash would, keeping the data. */
    halt,
    /** The URL of an empty schema, which to chainbrake is an empty database. */
    async newDatabase() {
      const schema = `s${randomUUID().replaceAll("-", "")}`;
      await sql(url("postgres"), `CREATE SCHEMA ${schema}`);
      return `${url("postgres")}?options=-csearch_path%3D${schema}`;
    },
    async stop() {
      if (existsSync(join(data, "postmaster.pid"))) await halt();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
