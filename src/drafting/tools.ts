/** What is known about a tool, from its definition or from calls of it. */
import type { CallEvent } from "../events/types.ts";
import { structure } from "../facts/items.ts";
import type { PackName } from "../packs/index.ts";
import { splitName } from "../packs/server-names.ts";
import { type Fields, fieldsOf, invalid, isFields, nameOf, objectsOf } from "../traces/values.ts";

export interface Parameter {
  /** Dotted where it is nested. */
  name: string;
  description?: string | undefined;
  /** Every call has it. */
  required: boolean;
}

export interface ToolSketch {
  name: string;
  description?: string | undefined;
  parameters: Parameter[];
  /** Its schema allows arguments that it does not name. Once merged: and no source names one. */
  takesAnything?: boolean;
  /** MCP's hints. They are the server's own claims. */
  annotations?: Fields;
  resultFields?: string[];
  /** What its MCP server calls itself, where a running one listed it. */
  serverTitle?: string;
  /** The coding agent in whose transcript it is called. */
  host?: PackName;
}

/** Without its server's name. In `delete__all` that could be the verb, so only the hosts' forms count. */
export const ownName = ({ name }: ToolSketch): string => (/^mcp__|\//.test(name) && splitName(name)?.tool) || name;

const SCHEMA_KEYS = ["inputSchema", "input_schema", "parameters"];
const MAX_PARAMETER_DEPTH = 3;

function parametersOfSchema(schema: Fields, prefix = "", depth = 1): Parameter[] {
  const required = new Set(Array.isArray(schema.required) ? schema.required : []);
  return Object.entries(fieldsOf(schema.properties)).flatMap(([key, value]) => {
    const { description, items } = fieldsOf(value);
    const own = { name: prefix + key, description: nameOf(description), required: depth === 1 && required.has(key) };
    const inner = depth < MAX_PARAMETER_DEPTH ? fieldsOf(items ?? value) : {};
    return [own, ...parametersOfSchema(inner, `${own.name}.`, depth + 1)];
  });
}

/** `properties: {}` is how a schema says that there are no arguments. */
function allowsAnything({ properties, additionalProperties: others }: Fields): boolean {
  return others === undefined ? properties === undefined : others !== false;
}

function parametersOfCall(args: unknown, prefix = "", depth = 1): string[] {
  return objectsOf([args].flat()).flatMap((item) =>
    Object.entries(item).flatMap(([key, value]) => [
      prefix + key,
      ...(depth < MAX_PARAMETER_DEPTH ? parametersOfCall(value, `${prefix}${key}.`, depth + 1) : []),
    ]),
  );
}

function isDefinition(value: unknown): boolean {
  const { name, type, function: inner } = fieldsOf(value);
  if (type === "function" && isFields(inner)) return typeof inner.name === "string" && !("arguments" in inner);
  const isSpan = ["attributes", "span_id", "spanId"].some((key) => key in fieldsOf(value));
  return typeof name === "string" && !isSpan && [...SCHEMA_KEYS, "description"].some((key) => key in fieldsOf(value));
}

/** The list in `{tools}`, or in a JSON-RPC answer. */
function listIn(value: unknown): unknown[] | undefined {
  const { tools, functions, result, messages } = fieldsOf(value);
  const list = tools ?? functions ?? fieldsOf(result).tools;
  return Array.isArray(list) && messages === undefined ? list : undefined;
}

export function holdsDefinitions(value: unknown): boolean {
  return listIn(value)?.some(isDefinition) ?? isDefinition(value);
}

/** Reads one definition or a list of them: OpenAI's, Anthropic's, MCP's, or with `parameters` as a list. */
export function toolsOfDefinitions(value: unknown): ToolSketch[] {
  return (Array.isArray(value) ? value : (listIn(value) ?? [value])).map((entry) => {
    const definition = fieldsOf(fieldsOf(entry).function ?? entry);
    // A provider's own tool may have only a type.
    const name = nameOf(definition.name ?? definition.type);
    if (name === undefined) throw invalid('expected a tool definition, with a "name"');
    const schema = SCHEMA_KEYS.map((key) => definition[key]).find(Boolean);
    const listed = objectsOf(schema).map((each) => ({
      name: nameOf(each.name) ?? "",
      description: nameOf(each.description),
      required: each.required === true,
    }));
    return {
      name,
      description: nameOf(definition.description),
      parameters: [...listed, ...parametersOfSchema(fieldsOf(schema))],
      takesAnything: isFields(schema) && allowsAnything(schema),
      annotations: fieldsOf(definition.annotations),
      resultFields: parametersOfSchema(fieldsOf(definition.outputSchema)).map((field) => field.name),
    };
  });
}

/** A few results show their shape; parsing them all would make `init` slow. */
const SAMPLED_RESULTS = 20;

interface Usage {
  calls: number;
  callsWith: Map<string, number>;
  results: number;
  resultFields: Set<string>;
}

/** Learns tools from recorded calls. It keeps names, never values. */
export class ToolUsage {
  readonly #tools = new Map<string, Usage>();

  addCall({ tool, args }: CallEvent): void {
    const usage = this.#tools.get(tool) ?? { calls: 0, callsWith: new Map(), results: 0, resultFields: new Set() };
    this.#tools.set(tool, usage);
    usage.calls++;
    for (const name of new Set(parametersOfCall(args))) usage.callsWith.set(name, (usage.callsWith.get(name) ?? 0) + 1);
  }

  addResult(tool: string, output: unknown): void {
    const usage = this.#tools.get(tool);
    if (!usage || output === undefined || usage.results++ >= SAMPLED_RESULTS) return;
    const [item] = [typeof output === "string" ? structure(output) : output].flat();
    for (const name of Object.keys(fieldsOf(item))) usage.resultFields.add(name);
  }

  sketches(): ToolSketch[] {
    return [...this.#tools].map(([name, { calls, callsWith, resultFields }]) => ({
      name,
      parameters: [...callsWith].map(([name, count]) => ({ name, required: count === calls && !name.includes(".") })),
      resultFields: [...resultFields],
    }));
  }
}

/** One sketch for each name. A parameter is required only if every source that has it says so. */
export function mergeSketches(sketches: ToolSketch[]): ToolSketch[] {
  return [...Map.groupBy(sketches, (tool) => tool.name)].map(([name, sources]) => {
    const parameters = sources.flatMap((source) => source.parameters).filter((parameter) => parameter.name !== "");
    return {
      name,
      description: sources.find((source) => source.description)?.description,
      takesAnything: parameters.length === 0 && sources.some((source) => source.takesAnything),
      annotations: Object.assign({}, ...sources.map((source) => source.annotations)),
      resultFields: [...new Set(sources.flatMap((source) => source.resultFields ?? []))],
      parameters: [...Map.groupBy(parameters, (parameter) => parameter.name)].map(([name, mentions]) => ({
        name,
        description: mentions.find((mention) => mention.description)?.description,
        required: mentions.every((mention) => mention.required),
      })),
    };
  });
}
