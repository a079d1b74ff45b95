import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/ledger/open-store.ts";
import { tempFolder } from "../support/cli.ts";
import { eachDatabase } from "../support/stores.ts";
import { direct } from "./direct.ts";

const unavailable = (message) => ({ code: "STORE_UNAVAILABLE", message: expect.stringMatching(message) });
const write = (store, value = 1) => store.transact("a", (tx) => void tx.tenant.set("k", value));
const read = (store, key = "k") => store.transact("a", (tx) => tx.tenant.get(key));

async function lock(location) {
  if (!location.startsWith("postgres:")) {
    const database = new DatabaseSync(location);
    database.exec("BEGIN IMMEDIATE");
    return () => database.close();
  }
  const client = new pg.Client(location);
  await client.connect();
  await client.query("BEGIN; SELECT * FROM heads FOR UPDATE");
  return () => client.end();
}

eachDatabase(({ open, newDatabase }) => {
  test("a locked database refuses in time, leaves the event loop free, and recovers", async () => {
    const location = await newDatabase();
    const patient = await open(location);
    await write(patient);
    const store = await open(location, { timeoutMs: 700 });
    const unlock = await lock(location);
    const refused = write(store, 2).catch((error) => error);
    expect(await Promise.race([refused, sleep(20, "timer")])).toBe("timer");
    expect(await refused).toMatchObject(unavailable(/lock|in time/));
    const waiting = read(patient);
    await sleep(20);
    await unlock();
    expect(await waiting).toBe(1);
  });

  test("a commit that fails leaves nothing in the cache", async () => {
    const location = await newDatabase();
    const store = await open(location);
    await write(store);
    await direct(location, "INSERT INTO records VALUES ('a', 1, '', '', '')");
    const clash = store.transact("a", (tx) => [tx.tenant.set("k", 2), tx.append("t", 1, { kind: "end" })]);
    await expect(clash).rejects.toMatchObject(unavailable(/unique/i));
    expect(await read(store)).toBe(1);
  });

  test("a foreign or newer database is refused", async () => {
    const foreign = await newDatabase();
    await direct(foreign, "CREATE TABLE orders (id INTEGER)");
    await expect(open(foreign)).rejects.toMatchObject(unavailable(/another program/));
    await expect(direct(foreign, "SELECT * FROM heads")).rejects.toThrow();

    const newer = await newDatabase();
    await (await open(newer)).close();
    await direct(newer, "UPDATE chainbrake SET version = 99");
    await expect(open(newer)).rejects.toMatchObject(unavailable(/format 99.*Upgrade/));
    expect(await direct(newer, "SELECT version FROM chainbrake")).toMatchObject([{ version: 99 }]);
  });

  test("a wrong, short or missing key is refused, and no new one is made", async () => {
    const location = await newDatabase();
    await open(location);
    const keyFile = join(tempFolder(), "absent.key");
    await expect(open(location, { key: "x".repeat(32) })).rejects.toMatchObject(unavailable(/another key/));
    await expect(open(location, { key: "short" })).rejects.toThrow(/too short/);
    await expect(open(location, { keyFile })).rejects.toThrow(/key is missing/);
    expect(existsSync(keyFile)).toBe(false);
  });

  test("a guard's row or a head written without the key is not believed", async () => {
    const location = await newDatabase();
    await (await open(location)).transact("a", (tx) => tx.tenant.set("@token:1", { role: "agent" }));
    await direct(location, "UPDATE state SET value = replace(value, 'agent', 'admin')");
    await expect(read(await open(location), "@token:1")).rejects.toMatchObject(unavailable(/damaged/));
    await direct(location, "UPDATE heads SET seq = 7");
    await expect(write(await open(location))).rejects.toMatchObject(unavailable(/head/));
  });

  test("held arguments are encrypted even while they are kept", async () => {
    const location = await newDatabase();
    await (await open(location)).transact("a", (tx) => tx.tenant.set("@held:1", { body: "private words" }));
    const [{ value }] = await direct(location, "SELECT value FROM state");
    expect(value + Buffer.from(value, "base64")).not.toContain("private words");
    expect(await read(await open(location), "@held:1")).toEqual({ body: "private words" });
  });
});

describe("an SQLite file", () => {
  test("and its companions are for their owner alone", async () => {
    const folder = tempFolder();
    const store = await openStore(join(folder, "l.db"));
    await write(store);
    const modes = readdirSync(folder).map((name) => [name, statSync(join(folder, name)).mode & 0o777]);
    await store.close();
    expect(Object.fromEntries(modes)).toEqual({
      "l.db": 0o600,
      "l.db-shm": 0o600,
      "l.db-wal": 0o600,
      "l.db.key": 0o600,
    });
  });

  test("that is not a ledger is left as it was", async () => {
    const folder = tempFolder({ "notes.txt": "not a database\n".repeat(100) });
    await direct(join(folder, "shop.db"), "CREATE TABLE orders (id INTEGER)");
    const contents = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "hex")]);
    const before = contents();
    for (const [name] of before) await expect(openStore(join(folder, name))).rejects.toMatchObject(unavailable(name));
    await expect(openStore(folder)).rejects.toMatchObject(unavailable(/unable to open/));
    await expect(openStore(join(folder, "new.db"), { create: false })).rejects.toThrow(/no ledger/);
    expect(contents()).toEqual(before);
  });

  test("that is corrupt decides nothing", async () => {
    const file = join(tempFolder(), "l.db");
    const store = await openStore(file);
    await write(store);
    await store.close();
    const bytes = readFileSync(file);
    const pageBytes = bytes.readUInt16BE(16);
    writeFileSync(file, bytes.fill(0xff, 2 * pageBytes));
    const damaged = await openStore(file);
    await expect(read(damaged)).rejects.toMatchObject(unavailable(/malformed/));
    await damaged.close();
    rmSync(`${file}.key`);
    await expect(openStore(file)).rejects.toThrow(/key is missing/);
  });

  test("that can grow no more refuses, and keeps what it had confirmed", async () => {
    const file = join(tempFolder(), "l.db");
    const script = `
      const store = await (await import(process.argv[1])).openStore(process.argv[2]);
      for (let n = 0; ; n++) {
        await store.transact("a", (tx) => [tx.tenant.set("k", n), tx.tenant.set("pad" + n, "x".repeat(9000))])
          .catch(({ code }) => { console.log(code, n - 1); process.exit(); });
      }`;
    const module = join(import.meta.dirname, "../../src/ledger/open-store.ts");
    const limited = [
      "-c",
      'ulimit -f 1000; exec "$@"',
      "sh",
      process.execPath,
      "--input-type=module",
      "-e",
      script,
      module,
      file,
    ];
    const [code, confirmed] = execFileSync("sh", limited, {
      encoding: "utf8",
      env: { ...process.env, FORCE_COLOR: "0" },
    }).split(" ");
    expect(code).toBe("STORE_UNAVAILABLE");
    const store = await openStore(file);
    expect(await read(store)).toBe(Number(confirmed));
    await store.close();
  });
});

test("a server that never answers is given up on, and its password is not shown", async () => {
  const silent = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  const error = await openStore(`postgres://me:hunter2@127.0.0.1:${silent.address().port}/x`, { timeoutMs: 200 }).catch(
    (e) => e,
  );
  expect(error).toMatchObject(unavailable(/127\.0\.0\.1.*time/));
  expect(error.message).not.toContain("hunter2");
});
