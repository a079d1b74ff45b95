import { hash } from "node:crypto";

/** The name under which a policy's JSON text is stored, and by which decisions refer to it. */
export const policyHash = (text: string): string => hash("sha256", text);
