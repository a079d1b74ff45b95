import { createRoot } from "react-dom/client";
import { App } from "./app.tsx";
import { takeTokenFromLink } from "./lib/session.ts";

takeTokenFromLink();
addEventListener("hashchange", takeTokenFromLink);
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
// Otherwise the first chain is laid out twice: in a stand-in font, and again when this one arrives.
void document.fonts.load("1em 'JetBrains Mono'");
