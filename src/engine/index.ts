/** The pure core: project an event to a fact, decide on it, fold it into the state. */
export { decide, isGated } from "./decide.ts";
export { stops, strictest } from "./findings.ts";
export { fold } from "./fold.ts";
export { type Judged, judge, mergeSteps } from "./judge.ts";
export { payloadOf, project } from "./project.ts";
export { callOnRecord, taskOnRecord } from "./records.ts";
export type * from "./types.ts";
