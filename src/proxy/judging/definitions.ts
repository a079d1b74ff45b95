/** Labels describe a tool as it was when first seen. The ledger keeps a digest of that, which tells a change. */
import { type Fields, isFields } from "../../facts/fields.ts";
import { digestOf } from "../../guard/digests.ts";
import { DEFAULT_TENANT } from "../../guard/guard.ts";
import type { Store } from "../../ledger/types.ts";
import { readable } from "../protocol/json.ts";
import type { ServerSpec } from "../servers/wire.ts";

const PINS = "@definitions:";

/** Of one server: the digests of its tools as first seen, and of those that have changed since. */
interface Row {
  first: [tool: string, digest: string][];
  changed: [tool: string, digest: string][];
}

const EMPTY: Row = { first: [], changed: [] };

/** Takes each changed definition for the reviewed one, and returns the tools' names. */
export async function acceptChanges(store: Store): Promise<string[]> {
  const rows = await store.rows({ tenant: DEFAULT_TENANT, prefix: PINS });
  return store.transact(DEFAULT_TENANT, ({ tenant }) =>
    rows.flatMap(({ key }) => {
      const { first, changed } = tenant.get(key) as Row;
      if (changed.length > 0) tenant.set(key, { first: [...new Map([...first, ...changed])], changed: [] });
      return changed.map(([tool]) => tool);
    }),
  );
}

export class Definitions {
  readonly #store: Store;
  readonly #key: string;
  readonly #listed = new Map<string, { digest: string; schema: Fields }>();
  #pins = new Map<string, string>();

  /** A server is known by how it is started, since what it says of itself can change with its tools. */
  constructor(store: Store, spec: ServerSpec) {
    this.#store = store;
    const identity = spec.name ?? ("url" in spec ? spec.url : [spec.command, ...spec.args]);
    this.#key = PINS + digestOf(store.digester, "server", identity);
  }

  schemaOf = (tool: string): Fields | undefined => this.#listed.get(tool)?.schema;

  /** The server has said that its list changed. */
  forget = (): void => this.#listed.clear();

  /** Notes definitions that the server has listed, and returns the names of those that have changed. */
  async note(tools: readonly Fields[]): Promise<string[]> {
    const seen = Map.groupBy(tools, ({ name }) => String(name));
    const digests = new Map<string, string>();
    for (const [name, same] of seen) {
      // A name that is listed twice shows the model both.
      const shown = same.map(({ title, description, inputSchema, annotations }) => [
        title,
        description,
        inputSchema,
        annotations,
      ]);
      const digest = digestOf(this.#store.digester, "tool", readable(shown));
      const schema = same[0]?.inputSchema;
      digests.set(name, digest);
      this.#listed.set(name, { digest, schema: isFields(schema) ? schema : {} });
    }
    this.#pins = await this.#store.transact(DEFAULT_TENANT, ({ tenant }) => {
      const row = (tenant.get(this.#key) as Row | undefined) ?? EMPTY;
      const first = new Map([...digests, ...row.first]);
      const changed = [...new Map([...row.changed, ...digests])].filter(([name, digest]) => first.get(name) !== digest);
      if (first.size > row.first.length || String(changed) !== String(row.changed)) {
        tenant.set(this.#key, { first: [...first], changed });
      }
      return first;
    });
    return [...digests.keys()].filter((name) => this.mayHaveChanged(name));
  }

  /** A tool that was once listed, and is not now, cannot be shown to be the same. */
  mayHaveChanged(tool: string): boolean {
    const pinned = this.#pins.get(tool);
    return pinned !== undefined && pinned !== this.#listed.get(tool)?.digest;
  }

  /** A person may have accepted the change meanwhile. */
  async hasChanged(tool: string): Promise<boolean> {
    await this.note([]);
    return this.mayHaveChanged(tool);
  }
}
