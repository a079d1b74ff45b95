/** Guesses a tool's labels. Where a guess would loosen the guard, it is only a suggestion. */
import type { Effect } from "../events/types.ts";
import { MAX_DECLARED_FIELDS } from "../policy/bounds.ts";
import { ownName, type ToolSketch } from "./tools.ts";
import * as words from "./words.ts";

export interface Guess {
  key: string;
  value: unknown;
  why: string;
  /** Written as a comment, for the reviewer to switch on. */
  suggestion?: boolean;
}

interface Action {
  effect: Effect;
  why: string;
  /** Nothing says where its arguments go. */
  opaque?: boolean;
}

/** The parameters whose own name, without its parents', fits. */
function named({ parameters }: ToolSketch, fits: (said: string[]) => unknown): string[] {
  const names = new Set(
    parameters.map(({ name }) => name).filter((name) => fits(words.wordsOf(name.split(".").at(-1) ?? ""))),
  );
  // A parameter covers what is nested in it.
  return [...names].filter((name) => !name.includes(".") || !names.has(name.slice(0, name.indexOf("."))));
}

const outermost = ({ parameters }: ToolSketch): string[] =>
  parameters.map(({ name }) => name).filter((name) => !name.includes("."));

function changeNamed(said: string[], tool: ToolSketch, source: string): Action | undefined {
  const action = (effect: Effect, word: string | false | undefined, opaque = false): Action | undefined =>
    word ? { effect, why: `its ${source} says "${word}"`, opaque } : undefined;
  const changes = words.sends(said) ?? words.writes(said);
  const addsUser = said.includes("add") && said.includes("user");
  const hasAmount = named(tool, words.amount).length > 0;
  return (
    action("destroy", words.destroys(said)) ??
    action("pay", words.pays(said) ?? (changes && words.money(said)) ?? (hasAmount && words.sends(said))) ??
    action("grant", words.grants(said) ?? (changes && words.access(said)) ?? (addsUser && "add")) ??
    action("send", words.sends(said)) ??
    action("send", words.executes(said), true) ??
    action("write", words.writes(said))
  );
}

/** After a verb that reads, "post" or "refund" is a noun, unless "and" or "or" starts a second action. */
function actionNamed(said: string[], tool: ToolSketch, source: string): Action | undefined {
  const verb = words.reads(said);
  if (verb === undefined) return changeNamed(said, tool, source);
  const joint = said.findIndex((word) => word === "and" || word === "or" || word === "then");
  const others = [...said.slice(0, said.indexOf(verb)), ...(joint < 0 ? [] : said.slice(joint))];
  const change = changeNamed(others, tool, source) && changeNamed(said, tool, source);
  return change ?? { effect: "read", why: `its ${source} says "${verb}"` };
}

function actionOf(tool: ToolSketch): Action {
  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  const said =
    actionNamed(words.wordsOf(tool.name), tool, "name") ??
    actionNamed(words.wordsOf(tool.description ?? "").slice(0, 1), tool, "description");
  if (said && said.effect !== "read" && said.effect !== "write") return said;
  if (destructiveHint === true && readOnlyHint !== true) {
    return { effect: "destroy", why: "its server marks it as destructive" };
  }
  if (said?.effect === "write") return said;
  if (readOnlyHint === true) return { effect: "read", why: "its server marks it as read-only" };
  if (said && readOnlyHint === false) return { effect: "write", why: "its server does not mark it as read-only" };
  if (said && named(tool, (name) => name.at(-1) === "method" || name.at(-1) === "sql").length > 0) {
    return { effect: "write", why: "it takes a method or a statement, so it may do more than read" };
  }
  return said ?? { effect: "send", why: "nothing says what it does", opaque: true };
}

const isOutbound = (effect: Effect): boolean => effect === "send" || effect === "pay" || effect === "grant";

function destinationsOf(tool: ToolSketch, { effect }: Action): string[] {
  return named(tool, (said) => {
    if (words.link(said)) return true;
    if (effect === "read" || effect === "destroy") return false;
    // An `email_id` names a message, and `email_body` is its text; a `channel_id` is still a destination.
    if (words.prose(said.slice(-1)) || (said.at(-2) === "email" && said.at(-1) === "id")) return false;
    if (effect === "write" && words.place(said)) return false;
    return words.person(said) ?? (isOutbound(effect) && words.party(said));
  });
}

function controlsOf(tool: ToolSketch, effect: Effect, to: string[]): string[] {
  const others = outermost(tool).filter((name) => !to.includes(name));
  if (effect === "destroy") {
    const targets = named(tool, words.target);
    return targets.length > 0 ? targets : others;
  }
  const steering = others.filter((name) => !words.prose(words.wordsOf(name)) && !words.amount(words.wordsOf(name)));
  if (effect === "grant") return to.length > 0 ? named(tool, words.secret) : others;
  return effect === "pay" && to.length === 0 ? steering : [];
}

function resultGuesses(tool: ToolSketch, { effect }: Action, to: string[]): Guess[] {
  const said = words.wordsOf(tool.name);
  const fields = (tool.resultFields ?? []).filter((name) => name !== "");
  const fitting = (fits: (said: string[]) => unknown) => fields.filter((name) => fits(words.wordsOf(name).slice(0, 1)));
  if (effect === "read" && (words.secret(said) || fitting(words.secret).some((name) => !/^(key|token)/i.test(name)))) {
    return [{ key: "returns", value: ["secret", "untrusted"], why: "it seems to return a credential" }];
  }
  if (effect === "read" && to.length > 0 && words.web(said)) {
    const when = [{ internal: true, returns: ["private", "untrusted"] }];
    return [
      { key: "returns", value: ["untrusted"], why: "anyone can write a web page" },
      { key: "when", value: when, why: "your own pages may be private" },
    ];
  }
  return [
    { key: "returns", value: ["private", "untrusted"], why: "remove a label that cannot apply" },
    { key: "author", value: fitting(words.author), why: "if no one else can write an item", suggestion: true },
    { key: "readers", value: fitting(words.reader), why: "if they may all read the item", suggestion: true },
  ];
}

/** Labels without `to` would say that it reaches nobody. */
export function hidesDestination(sketch: ToolSketch): boolean {
  if (!sketch.takesAnything) return false;
  const tool = { ...sketch, name: ownName(sketch) };
  const { effect } = actionOf(tool);
  return effect === "read" ? words.web(words.wordsOf(tool.name)) !== undefined : isOutbound(effect);
}

export function guessLabels(sketch: ToolSketch): Guess[] {
  const tool = { ...sketch, name: ownName(sketch) };
  const action = actionOf(tool);
  const { effect } = action;
  const to = destinationsOf(tool, action);
  const anywhere = effect === "send" && (action.opaque || to.length === 0);
  const required = new Set(tool.parameters.filter((each) => each.required).map((each) => each.name));
  const amounts = named(tool, (said) => words.amount(said.slice(-1))).filter((name) => required.has(name));
  const places = named(tool, words.place);
  const guesses: Guess[] = [
    { key: "effect", value: effect, why: action.why },
    ...resultGuesses(tool, action, to),
    anywhere
      ? { key: "to", value: outermost(tool), why: "any argument may leave; keep those that say where it goes" }
      : { key: "to", value: to, why: "these look like destinations" },
    { key: "controls", value: controlsOf(tool, effect, to), why: "these seem to steer the effect" },
    {
      key: "carries",
      value: effect !== "read" && (anywhere || to.length > 0) ? named(tool, words.attachment) : [],
      why: "these seem to name stored data",
    },
    { key: "amounts", value: effect === "pay" ? amounts.slice(0, MAX_DECLARED_FIELDS) : [], why: "limits can sum it" },
    {
      key: "idempotent",
      value: effect !== "read" && tool.annotations?.idempotentHint === true ? true : [],
      why: "its server says that a repeat is harmless",
      suggestion: true,
    },
    { key: "place", value: effect === "read" || effect === "write" ? places : [], why: "labels follow what is stored" },
  ];
  return guesses.filter(({ value }) => !Array.isArray(value) || value.length > 0);
}
