import { config } from "zod";

// Zod probes for `new Function` when a schema is made, which the content security policy would report.
config({ jitless: true });
