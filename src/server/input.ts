/** Reads and checks what a request carries. */
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import * as z from "zod";
import { ChainbrakeError } from "../errors.ts";

const UTF8 = new TextDecoder("utf-8", { fatal: true });

export function limitBody(maxSize: number): MiddlewareHandler {
  const refuse = (): never => {
    throw new ChainbrakeError("TOO_LARGE", `A request's body may have ${maxSize} bytes at most.`);
  };
  const limitStream = bodyLimit({ maxSize, onError: refuse });
  // Hono's own limit opens a web stream for every request, which costs more than a decision.
  return (context, next) => {
    if (context.req.header("transfer-encoding") !== undefined) return limitStream(context, next);
    return Number(context.req.header("content-length")) > maxSize ? refuse() : next();
  };
}

export async function readJson(context: Context): Promise<unknown> {
  try {
    return JSON.parse(UTF8.decode(await context.req.arrayBuffer()));
  } catch (cause) {
    const encoding = context.req.header("content-encoding");
    const reason = encoding ? `it is sent as ${encoding}` : (cause as Error).message;
    throw new ChainbrakeError("INVALID_USAGE", `The body must be one JSON object in UTF-8: ${reason}.`);
  }
}

export function check<Schema extends z.ZodType>(schema: Schema, value: unknown, place: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  // A misspelt key also leaves a field missing; the spelling is the cause.
  const { path, message } = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  throw new ChainbrakeError("INVALID_USAGE", `${z.core.toDotPath([place, ...path])}: ${message}`);
}
