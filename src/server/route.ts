/** A route is declared once, and both the service and its OpenAPI document are made from that. */
import type { Context, Hono } from "hono";
import type * as z from "zod";
import { requireRole } from "./admission.ts";
import { check, readJson } from "./input.ts";
import { type Authenticated, type Caller, ROLES, type Role } from "./types.ts";

export const HOSTS: readonly Role[] = ["agent", "admin"];
export const PEOPLE: readonly Role[] = ["reviewer", "admin"];
export const ANYONE: readonly Role[] = ROLES;

/** Who asks, and the handle, if any, that lets them into another agent's task. */
export interface Visitor {
  caller: Caller;
  handle?: string;
}

export const HANDLE_HEADER = "chainbrake-handle";

export interface Input<Body, Query> extends Visitor {
  body: Body;
  query: Query;
  /** The one parameter in the path. */
  id: string;
}

export interface Route<Body = unknown, Query = unknown> {
  method: "get" | "post" | "delete";
  path: string;
  summary: string;
  roles: readonly Role[];
  body?: z.ZodType<Body>;
  /** Checks the body in place of its schema, where that gives better messages. */
  parse?(body: unknown): Body;
  query?: z.ZodType<Query>;
  answer: z.ZodType;
  respond(input: Input<Body, Query>): Promise<object>;
}

/** Infers the types that `respond` gets. */
export const route = <Body, Query>(declared: Route<Body, Query>): Route => declared;

async function bodyOf(context: Context, { body, parse }: Route): Promise<unknown> {
  if (!body) return undefined;
  const json = await readJson(context);
  return parse ? parse(json) : check(body, json, "body");
}

export function mount(app: Hono<Authenticated>, declared: Route): void {
  const parameter = /:(\w+)/.exec(declared.path)?.[1];
  app.on(declared.method, declared.path, async (context) => {
    requireRole(context, declared.roles);
    const answer = await declared.respond({
      caller: context.get("caller"),
      handle: context.req.header(HANDLE_HEADER),
      id: (parameter && context.req.param(parameter)) ?? "",
      query: declared.query && check(declared.query, context.req.query(), "query"),
      body: await bodyOf(context, declared),
    });
    const headers = { "content-type": "application/json", "cache-control": "no-store" };
    return new Response(JSON.stringify(answer), { headers });
  });
}
