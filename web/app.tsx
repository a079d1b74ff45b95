import { Unplug } from "lucide-react";
import { useEffect } from "react";
import useSWR, { SWRConfig } from "swr";
import type { Caller } from "../src/server/types.ts";
import { READING } from "./lib/api.ts";
import { signOut, useSession } from "./lib/session.ts";
import { SignIn } from "./pages/sign-in.tsx";
import { Shell } from "./shell.tsx";
import { Empty } from "./ui/screens.tsx";

function Admitted() {
  const { data: caller, error } = useSWR<Caller>("me");
  const isAgent = caller?.role === "agent";
  useEffect(() => {
    if (isAgent) signOut("That token is an agent's. The console needs a reviewer's or an admin's.");
  }, [isAgent]);
  if (caller) return !isAgent && <Shell />;
  return (
    error && (
      <main className="gate">
        <Empty icon={Unplug} title="No connection">
          {error.message} The console keeps trying.
        </Empty>
      </main>
    )
  );
}

export function App() {
  const { token, problem } = useSession();
  if (token === undefined) return <SignIn problem={problem} />;
  // A cache for each token, so that nothing read under one is shown under the next.
  return (
    <SWRConfig key={token} value={{ ...READING, provider: () => new Map() }}>
      <Admitted />
    </SWRConfig>
  );
}
