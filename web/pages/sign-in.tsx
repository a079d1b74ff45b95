import { signIn } from "../lib/session.ts";
import mark from "../mark.svg";
import { Notice, PageHeader } from "../ui/screens.tsx";

export const Brand = () => (
  <div className="brand">
    <img src={mark} alt="" width="26" height="26" />
    chainbrake
  </div>
);

export function SignIn({ problem }: { problem?: string }) {
  return (
    <main className="gate">
      <Brand />
      <form className="card stack" action={(form) => signIn(String(form.get("token")).trim())}>
        <PageHeader title="Sign in" about="Use a reviewer's or an admin's token. It is kept in this tab only." />
        {problem && (
          <Notice tone="block" isAlert>
            {problem}
          </Notice>
        )}
        <label className="field">
          Token
          {/* biome-ignore lint/a11y/noAutofocus: it is the page's only field */}
          <input name="token" type="password" required autoFocus autoComplete="current-password" />
        </label>
        <button type="submit" className="button primary">
          Sign in
        </button>
      </form>
      <p className="quiet">
        Need one? Run <code>chainbrake token create</code>, or open the link that <code>chainbrake console</code>{" "}
        printed.
      </p>
    </main>
  );
}
