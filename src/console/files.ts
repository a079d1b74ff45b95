import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";

const SELF = ["'self'"];
const NONE = ["'none'"];

const headers = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    fontSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
});

/** The built page and its assets, mounted at `/`. They hold no data, so they need no token. */
export function consoleFiles(): Hono {
  // Bundling moves this module, but the package can always find its own manifest.
  const root = join(dirname(createRequire(import.meta.url).resolve("chainbrake/package.json")), "dist");
  const cachedFor = (cacheControl: string) =>
    serveStatic({
      root,
      rewriteRequestPath: (path) => `/console${path}`,
      onFound: (_path, c) => c.res.headers.set("Cache-Control", cacheControl),
    });
  return new Hono()
    .get("/", headers, cachedFor("no-cache"))
    .get("/assets/*", headers, cachedFor("public, max-age=31536000, immutable"));
}
