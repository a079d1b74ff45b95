import { DatabaseSync } from "node:sqlite";
import { sql } from "../support/postgres.ts";

/** Runs SQL on a ledger behind chainbrake's back. Parameters are `$1`, `$2` and so on. */
export async function direct(location, text, ...parameters) {
  if (location.startsWith("postgres:")) return sql(location, text, parameters);
  const database = new DatabaseSync(location, { timeout: 30_000 });
  try {
    return database.prepare(text).all(Object.fromEntries(parameters.map((value, index) => [`$${index + 1}`, value])));
  } finally {
    database.close();
  }
}
