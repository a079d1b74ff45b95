import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import type { Route } from "./route.ts";
import { failure } from "./schemas.ts";

type JsonSchema = z.core.JSONSchema.BaseSchema;

export function openApiDocument(routes: readonly Route[]): object {
  const schemas: Record<string, JsonSchema> = {};

  /** Named parts move to the document's components. */
  function described(schema: z.ZodType, io: "input" | "output"): JsonSchema {
    const text = JSON.stringify(z.toJSONSchema(schema, { io, unrepresentable: "any" }));
    const { $schema: _, $defs, ...own }: JsonSchema = JSON.parse(text.replaceAll("#/$defs/", "#/components/schemas/"));
    Object.assign(schemas, $defs);
    return own;
  }

  const content = (schema: z.ZodType, io: "input" | "output" = "output"): object => ({
    content: { "application/json": { schema: described(schema, io) } },
  });

  function parametersOf({ path, query }: Route): object[] {
    const inPath = Array.from(path.matchAll(/:(\w+)/g), ([, name]) => name);
    const inQuery = Object.entries((query && described(query, "output").properties) ?? {});
    return [
      ...inPath.map((name) => ({ name, in: "path", required: true, schema: { type: "string" } })),
      ...inQuery.map(([name, schema]) => ({ name, in: "query", schema })),
    ];
  }

  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, "{$1}");
    const operation = {
      summary: route.summary,
      description: `Roles: ${route.roles.join(", ")}.`,
      parameters: parametersOf(route),
      requestBody: route.body && { required: true, ...content(route.body, "input") },
      responses: {
        200: { description: "Done.", ...content(route.answer) },
        default: { description: "Refused or failed. The call must not run.", ...content(failure) },
      },
    };
    paths[path] = { ...paths[path], [route.method]: operation };
  }
  return {
    openapi: "3.1.0",
    info: { title: manifest.name, description: manifest.description, version: manifest.version },
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}
