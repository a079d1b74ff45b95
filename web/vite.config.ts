import { defineConfig } from "vite";

export default defineConfig({
  // Relative, so that the page also works behind a proxy that adds a path.
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    target: ["chrome126", "firefox128", "safari18"],
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    // React's libraries say "use client", which means nothing without server components.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: "licenses.md" },
  },
});
