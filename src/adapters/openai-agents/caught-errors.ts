/** The SDK turns a tool's error into an ordinary output, and tells only the current span. So the guard listens there. */
import { getCurrentSpan, getCurrentTrace, type MCPServer, NoopSpan, withTraceContext } from "@openai/agents-core";

type TraceContext = NonNullable<Parameters<typeof withTraceContext>[0]>;
export type ErrorSource = "server" | "thrown";
type AnySpan = NonNullable<ReturnType<typeof getCurrentSpan>>;

/** The SDK's objects have private fields, so their other methods must be called on the object itself. */
function overriding<Target extends object>(target: Target, overrides: Partial<Target>): Target {
  return new Proxy(target, {
    get(_target, key) {
      if (Object.hasOwn(overrides, key)) return Reflect.get(overrides, key);
      const value = Reflect.get(target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
    set: (_target, key, value) => Reflect.set(target, key, value),
  });
}

const MCP_ERROR = { message: "The MCP server reported an error." };
/** The span behind each listening one, so that a tool is not blamed for the tools that run inside it. */
const spans = new WeakMap<object, AnySpan>();

/** Runs a tool, and calls `onError` if its output stands for an error. This holds with tracing off too. */
export function noticingErrors<Output>(
  tool: string,
  invoke: () => Output,
  onError: (source: ErrorSource) => void,
): Output {
  const current = getCurrentSpan() ?? new NoopSpan({ type: "custom", name: tool, data: {} }, undefined as never);
  const real: AnySpan = spans.get(current) ?? current;
  const span = overriding(real, {
    setError(error) {
      // A tool may mark its own span and still return its data.
      if (error === MCP_ERROR || error.data?.tool_name === tool) onError(error === MCP_ERROR ? "server" : "thrown");
      real.setError(error);
    },
  });
  spans.set(span, real);
  return withTraceContext({ trace: getCurrentTrace(), span } as TraceContext, invoke);
}

/** The SDK drops `isError` from a server's result, so this reports it as the SDK does a thrown error. */
export function reportingErrors(server: MCPServer): MCPServer {
  function watched<Parameters extends unknown[], Result>(call: (...parameters: Parameters) => Promise<Result>) {
    return async (...parameters: Parameters): Promise<Result> => {
      const result = await call.apply(server, parameters);
      // `callTool` gives a list, with the flag as a property.
      if (Object(result).isError) getCurrentSpan()?.setError(MCP_ERROR);
      return result;
    };
  }
  const { callTool, callToolResult } = server;
  return overriding(server, { callTool: watched(callTool), callToolResult: callToolResult && watched(callToolResult) });
}
