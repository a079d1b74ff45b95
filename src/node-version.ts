const { node } = process.versions;

/** Set under a Node that is too old, which would otherwise fail later with an error that does not say so. */
export const OLD_NODE: string | undefined =
  Number.parseInt(node, 10) < 24 ? `chainbrake needs Node 24 or later, and this is Node ${node}.` : undefined;
