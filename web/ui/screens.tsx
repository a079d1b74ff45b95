/** The frame of a page, and what it shows in place of its data. */
import { type LucideIcon, SearchX, Unplug } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { Read } from "../lib/api.ts";
import { TONE_ICONS, type Tone } from "./badges.tsx";
import { Text } from "./text.tsx";

interface HeaderProps {
  title: string;
  about?: ReactNode;
  /** Actions. */
  children?: ReactNode;
}

export function PageHeader({ title, about, children }: HeaderProps) {
  useEffect(() => {
    document.title = `${title} · chainbrake`;
  }, [title]);
  return (
    <header className="page-header">
      <div>
        <h1>
          <Text>{title}</Text>
        </h1>
        {about && <p className="quiet">{about}</p>}
      </div>
      {children && <div className="row">{children}</div>}
    </header>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p className="quiet">{children}</p>
    </div>
  );
}

export function Notice({ tone, children, isAlert }: { tone: Tone; children: ReactNode; isAlert?: boolean }) {
  const Icon = TONE_ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={isAlert ? "alert" : "status"}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export const Problem = ({ error }: { error: Error | undefined }) =>
  error && (
    <Notice tone="block" isAlert>
      <Text>{error.message}</Text>
    </Notice>
  );

/** What was last read stays on screen while the connection is away. */
export function Loaded<Data>({ read, children }: { read: Read<Data>; children: (data: Data) => ReactNode }) {
  const { data, error } = read;
  const isMissing = error?.status === 404;
  if (data !== undefined && !isMissing) return children(data);
  if (!error) return <output className="loading">Loading…</output>;
  return (
    <Empty icon={isMissing ? SearchX : Unplug} title={isMissing ? "Not found" : "This could not be loaded"}>
      <Text>{error.message}</Text>
    </Empty>
  );
}
