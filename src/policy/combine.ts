/** Joins policy files. An exact repeat is harmless; two different answers to one question are a fault. */
import stringify from "safe-stable-stringify";
import { toDecimal } from "../facts/decimal.ts";
import type { Inclusion } from "../packs/index.ts";
import { checkInclusion } from "./check-packs.ts";
import type { LimitDocument } from "./document.ts";
import { parseDuration } from "./duration.ts";
import type { Place, Placed } from "./place.ts";
import type { AgentEntry, IntentEntry, LimitEntry, PolicyFile, RuleEntry, ToolEntry } from "./schema.ts";
import { TEMPLATE_NAMES, type TemplateConfig, type TemplateName } from "./templates.ts";
import type { Decision } from "./types.ts";

/** Lists of names are sets, so their order makes no conflict. In an expression it does. */
const canonical = (value: unknown): string | undefined =>
  stringify(value, (key, inner) => {
    if (key === "expression") return JSON.stringify(inner);
    return Array.isArray(inner) && inner.every((item) => typeof item === "string") ? inner.toSorted() : inner;
  });

export class Definitions<Value> extends Map<string, Placed<Value>> {
  readonly #kind: string;

  constructor(kind: string) {
    super();
    this.#kind = kind;
  }

  define(name: string, value: Value, place: Place): void {
    const subject = `${this.#kind} "${name}"`;
    const earlier = this.get(name);
    if (!earlier) this.set(name, { value, place: place.about(subject) });
    else if (canonical(earlier.value) !== canonical(value)) {
      place.fault(`${subject} conflicts with its definition at ${earlier.place}`);
    }
  }

  defineAll(entries: Record<string, Value> | null | undefined, place: Place): void {
    for (const [name, value] of Object.entries(entries ?? {})) this.define(name, value, place.at(name));
  }

  toRecord(): Record<string, Value> {
    return Object.fromEntries([...this].map(([name, { value }]) => [name, value]));
  }

  toList(): Value[] {
    return [...this.values()].map(({ value }) => value);
  }
}

function limitDocument({ description: _, id, max, per = ["task"], within, ...rest }: LimitEntry): LimitDocument {
  const derivedId = [rest.tools.join("+"), rest.sum ?? "calls", "per", per.join("+"), ...(within ? [within] : [])];
  return {
    ...rest,
    id: id ?? derivedId.join("-"),
    max: toDecimal(max) as string,
    per,
    ...(within && { withinMs: parseDuration(within) }),
  };
}

export class Combined {
  readonly include: Placed<Inclusion>[] = [];
  readonly internal: Placed<string>[] = [];
  readonly safeToFetch: Placed<string>[] = [];
  readonly destinations = new Definitions<string[]>("destination class");
  readonly tools = new Definitions<ToolEntry>("tool");
  readonly agents = new Definitions<AgentEntry>("agent");
  readonly intents = new Definitions<IntentEntry>("intent");
  readonly limits = new Definitions<LimitDocument>("limit");
  readonly rules = new Definitions<RuleEntry>("rule");
  readonly checks = new Definitions<Decision>("check");
  /** Keyed by their content, so that a repeat gives no second rule. */
  readonly templates = new Map<string, Placed<TemplateConfig> & { name: TemplateName }>();

  add({ value: file, place }: Placed<PolicyFile>): void {
    for (const [index, entry] of [file.include ?? []].flat().entries()) {
      this.include.push(
        ...checkInclusion(typeof entry === "string" ? { pack: entry } : entry, place.at("include", index)),
      );
    }
    for (const key of ["internal", "safeToFetch"] as const) {
      for (const [index, value] of (file[key] ?? []).entries()) this[key].push({ value, place: place.at(key, index) });
    }
    this.destinations.defineAll(file.destinations, place.at("destinations"));
    this.tools.defineAll(file.tools, place.at("tools"));
    this.agents.defineAll(file.agents, place.at("agents"));
    this.intents.defineAll(file.intents, place.at("intents"));
    this.checks.defineAll(file.checks, place.at("checks"));
    for (const [index, limit] of (file.limits ?? []).map(limitDocument).entries()) {
      this.limits.define(limit.id, limit, place.at("limits", index));
    }
    for (const [index, rule] of (file.rules ?? []).entries())
      this.rules.define(rule.ruleId, rule, place.at("rules", index));
    for (const name of TEMPLATE_NAMES) {
      for (const [index, value] of (file.templates?.[name] ?? []).entries()) {
        const at = place.at("templates", name, index).about(`template ${name}`);
        this.templates.set(name + canonical(value), { name, value, place: at });
      }
    }
  }
}
