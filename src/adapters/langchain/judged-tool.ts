/** Keeps what a tool runs with the same as what was judged. */

import { isDeepStrictEqual } from "node:util";
import type { ToolCall } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import type { StructuredToolInterface } from "@langchain/core/tools";
import { interopSafeParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";
import { ChainbrakeError } from "../../errors.ts";
import { isFields } from "../../facts/fields.ts";
import { NoEffectError } from "../../guard/errors.ts";

type Args = ToolCall["args"];
export type Invoke = (call: ToolCall, config?: RunnableConfig) => Promise<unknown>;

/** The arguments with the defaults and transforms of the tool's schema. A key that it renames keeps both names. */
export async function parsedBy(tool: object | undefined, args: Args): Promise<Args> {
  const schema = (tool as StructuredToolInterface | undefined)?.schema;
  if (!isInteropZodSchema(schema)) return args;
  // Where the schema refuses or throws, it does so again in the tool, which then does not run.
  const parsed = await interopSafeParseAsync(schema, args).catch(() => undefined);
  return parsed?.success && isFields(parsed.data) ? { ...args, ...parsed.data } : args;
}

export const invokedBy = <Tool extends object>(tool: Tool, invoke: Invoke): Tool =>
  Object.assign(Object.create(tool), { invoke, call: invoke });

const REMEDY = "List guardMiddleware last.";

/** What became of a tool behind middleware that is listed after the guard's. */
export interface Attempts {
  count: number;
  /** The last attempt's error, which that middleware may have turned into a message. */
  error?: unknown;
}

/** A tool that later middleware cannot run with other arguments, or more often than it was allowed to. */
export function pinned<Tool extends object>(tool: Tool, args: Args, mayRepeat: boolean, attempts: Attempts): Tool {
  return invokedBy(tool, async (call, config) => {
    const { name } = tool as StructuredToolInterface;
    try {
      if (attempts.count > 0 && !mayRepeat) {
        throw attempts.error ?? new ChainbrakeError("INVALID_USAGE", `Middleware ran ${name} twice. ${REMEDY}`);
      }
      if (!isDeepStrictEqual(call.args, args)) {
        throw new NoEffectError(
          `The call to ${name} did not run: middleware changed it after it was judged. ${REMEDY}`,
        );
      }
      attempts.count++;
      attempts.error = undefined;
      return await (tool as StructuredToolInterface).invoke(call, config);
    } catch (error) {
      attempts.error = error;
      throw error;
    }
  });
}
