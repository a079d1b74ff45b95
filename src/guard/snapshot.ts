import { checkNesting } from "../facts/fields.ts";

function copyFields(value: object, prototype: object | null, depth: number): object {
  // Spreading reads each getter once, and keeps a key named __proto__ as data.
  const copy: Record<string, unknown> = { ...value };
  for (const key of Object.keys(copy)) {
    const inner = copy[key];
    if (typeof inner === "object" && inner !== null) copy[key] = snapshot(inner, depth + 1);
  }
  return prototype === Object.prototype ? copy : Object.setPrototypeOf(copy, prototype);
}

/** A deep copy, so that nothing can change arguments between the decision and the call. */
export function snapshot<T>(value: T, depth = 0): T {
  if (typeof value !== "object" || value === null) return value;
  checkNesting(depth);
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return copyFields(value, prototype, depth) as T;
  const inner = (element: unknown): unknown => snapshot(element, depth + 1);
  if (Array.isArray(value)) return Array.from(value, inner) as T;
  if (value instanceof Map) return new Map(Array.from(value, inner) as [unknown, unknown][]) as T;
  if (value instanceof Set) return new Set(Array.from(value, inner)) as T;
  if (value instanceof URL) return new URL(value) as T;
  if (Buffer.isBuffer(value)) return Buffer.from(value) as T;
  if (value instanceof Date || value instanceof RegExp || ArrayBuffer.isView(value)) return structuredClone(value);
  // A built-in such as a Blob or a signal has no fields to judge, and cannot be copied.
  return Symbol.toStringTag in value ? value : (copyFields(value, prototype, depth) as T);
}
