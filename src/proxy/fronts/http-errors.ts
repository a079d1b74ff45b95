import { type Id, toWire } from "../protocol/messages.ts";

export function errorResponse(
  status: number,
  code: number,
  message: string,
  id: Id | null = null,
  data?: unknown,
): Response {
  return Response.json(toWire({ id, error: { code, message, data } }), { status });
}
