/** Offers what the conformance suite calls by name, on the official SDK: over stdio, or with `http` on a free port. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "@hono/node-server";
import * as sdk from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (value) => ({ type: "text", text: value });
const says = (value) => ({ content: [text(value)] });
const image = { type: "image", mimeType: "image/png", data: "iVBORw0KGgo=" };
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Embedded" } });
const form = (properties, message = "Fill this in") => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties } },
});
const nameForm = form({ name: { type: "string" } });
const sample = (prompt) => ({
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: text(prompt) }], maxTokens: 100 },
});
const roots = { method: "roots/list", params: {} };
const options = ["a", "b", "c"];
const titled = options.map((value) => ({ const: value, title: value }));
const capabilitiesOf = (request) => request.envelope?.[sdk.CLIENT_CAPABILITIES_META_KEY] ?? {};

const asks = (question) => async (request) => says(JSON.stringify(await request.send(question)));

const needs =
  (inputRequests, requestState?, done = (answers) => says(`state-ok ${JSON.stringify(answers)}`)) =>
  (request) => {
    const answers = request.inputResponses ?? {};
    const isAnswered = Object.keys(inputRequests).every((key) => sdk.inputResponse(answers, key).kind !== "missing");
    return isAnswered ? done(answers) : sdk.inputRequired({ inputRequests, requestState });
  };

const thrice = (step) => async (request) => {
  for (const progress of [0, 50, 100]) await Promise.all([step(request, progress), sleep(20)]);
  return says("Done");
};
const logs = thrice((request, progress) => request.log("info", `At ${progress}`));

const TOOLS = {
  test_simple_text: () => says("Simple"),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: "audio", mimeType: "audio/wav", data: "UklGRg==" }] }),
  test_embedded_resource: () => ({ content: [embedded("test://embedded")] }),
  test_multiple_content_types: () => ({ content: [text("Mixed"), image, embedded("test://mixed")] }),
  test_error_handling: () => ({ ...says("It failed"), isError: true }),
  test_tool_with_logging: logs,
  test_logging_tool: logs,
  test_tool_with_progress: thrice(({ notify, _meta: { progressToken } = {} }, progress) => {
    const params = { progressToken, progress, total: 100 };
    return progressToken === undefined || notify({ method: "notifications/progress", params });
  }),
  test_sampling: asks(sample("Hello")),
  test_elicitation: asks(form({ username: { type: "string" }, email: { type: "string" } })),
  test_elicitation_sep1034_defaults: asks(
    form({
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
      verified: { type: "boolean", default: true },
    }),
  ),
  test_elicitation_sep1330_enums: asks(
    form({
      untitledSingle: { type: "string", enum: options },
      titledSingle: { type: "string", oneOf: titled },
      legacyEnum: { type: "string", enum: options, enumNames: options },
      untitledMulti: { type: "array", items: { type: "string", enum: options } },
      titledMulti: { type: "array", items: { anyOf: titled } },
    }),
  ),
  test_streaming_elicitation: needs({ user_name: nameForm }),
  test_missing_capability: needs({ answer: sample("Hello") }),
  test_input_required_result_elicitation: needs({ user_name: nameForm }),
  test_input_required_result_sampling: needs({ capital_question: sample("The capital of France?") }),
  test_input_required_result_list_roots: needs({ client_roots: roots }),
  test_input_required_result_request_state: needs({ confirm: form({ ok: { type: "boolean" } }) }, "one"),
  test_input_required_result_multiple_inputs: needs(
    { user_name: nameForm, greeting: sample("Hi"), client_roots: roots },
    "one",
  ),
  test_input_required_result_multi_round: (request) => {
    const second = needs({ step2: form({ color: { type: "string" } }) }, "two");
    return (request.requestState() === "two" ? second : needs({ step1: nameForm }, "one", () => second(request)))(
      request,
    );
  },
  test_input_required_result_tampered_state: (request) => {
    if ((request.requestState() ?? "one") !== "one") throw new sdk.ProtocolError(-32602, "The state was changed");
    return needs({ confirm: form({ ok: { type: "boolean" } }) }, "one")(request);
  },
  test_input_required_result_capabilities: (request) =>
    needs(capabilitiesOf(request).elicitation ? { user_name: nameForm } : { answer: sample("Hello") })(request),
  test_trigger_tool_change: async (_, changed) => (await changed("tools")) ?? says("Changed"),
  test_trigger_prompt_change: async (_, changed) => (await changed("prompts")) ?? says("Changed"),
  test_region: () => says("Served"),
};

const prompt = (...contents) => ({ messages: contents.map((content) => ({ role: "user", content })) });
const PROMPTS = {
  test_simple_prompt: () => prompt(text("Simple")),
  test_prompt_with_arguments: (_, { arg1, arg2 }) => prompt(text(`arg1='${arg1}', arg2='${arg2}'`)),
  test_prompt_with_embedded_resource: (_, { resourceUri }) => prompt(embedded(resourceUri), text("Read it")),
  test_prompt_with_image: () => prompt(image, text("Look")),
  test_input_required_result_prompt: needs({ user_context: form({ context: { type: "string" } }) }, undefined, () =>
    prompt(text("Done")),
  ),
};

const REGION = { region: { type: "string", "x-mcp-header": "Region" } };

function create(announce?) {
  const capabilities = {
    tools: { listChanged: true },
    prompts: { listChanged: true },
    resources: { subscribe: true },
    logging: {},
    completions: {},
  };
  const product = new sdk.McpServer({ name: "conformance", version: "1" }, { capabilities });
  const { server } = product;
  const changed = announce ?? ((list) => server.notification({ method: `notifications/${list}/list_changed` }));
  for (const [name, run] of Object.entries(TOOLS)) {
    const inputSchema = sdk.fromJsonSchema({ type: "object", properties: name === "test_region" ? REGION : {} });
    product.registerTool(name, { description: name, inputSchema }, (_, { mcpReq }) => run(mcpReq, changed));
  }
  const handlers = {
    "tools/call": ({ name }, request) => TOOLS[name](request, changed),
    "prompts/list": () => ({ prompts: Object.keys(PROMPTS).map((name) => ({ name, description: name })) }),
    "prompts/get": ({ name, arguments: args }, request) => PROMPTS[name](request, args),
    "resources/list": () => ({ resources: [{ uri: "test://static-text", name: "text", description: "Text" }] }),
    "resources/templates/list": () => ({
      resourceTemplates: [{ uriTemplate: "test://template/{id}/data", name: "data" }],
    }),
    "resources/read": ({ uri }) => {
      if (!/static|template/.test(uri)) throw new sdk.ResourceNotFoundError(uri);
      const body = uri.endsWith("binary") ? { blob: image.data } : { text: uri };
      return { contents: [{ uri, mimeType: body.blob ? image.mimeType : "text/plain", ...body }] };
    },
    "resources/subscribe": () => ({}),
    "resources/unsubscribe": () => ({}),
    "completion/complete": () => ({ completion: { values: ["paris"] } }),
  };
  for (const [method, handle] of Object.entries(handlers)) {
    server.setRequestHandler(method, ({ params }, { mcpReq }) => handle(params, mcpReq));
  }
  return product;
}

function serveHttp() {
  const sessions = new Map();
  const stateless = sdk.createMcpHandler(() => create((list) => void stateless.notify[`${list}Changed`]()));
  async function fetch(request) {
    const foreign =
      sdk.hostHeaderValidationResponse(request, sdk.localhostAllowedHostnames()) ??
      sdk.originValidationResponse(request, sdk.localhostAllowedOrigins());
    if (foreign) return foreign;
    if (!(await sdk.isLegacyRequest(request))) return stateless.fetch(request);
    const known = sessions.get(request.headers.get("mcp-session-id"));
    if (known) return known.handleRequest(request);
    const transport = new sdk.WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await create().connect(transport);
    return transport.handleRequest(request);
  }
  serve({ fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) => console.log(`http://127.0.0.1:${port}/mcp`));
}

if (process.argv[2] === "http") serveHttp();
else serveStdio(() => create());
