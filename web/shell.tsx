import {
  ChartColumn,
  CircleHelp,
  FlaskConical,
  Inbox,
  ListTree,
  LogOut,
  type LucideIcon,
  Network,
  Power,
  ScrollText,
  SearchX,
} from "lucide-react";
import { Component, type ComponentType, lazy, type ReactNode, Suspense, useRef } from "react";
import { ApprovalsPage } from "./approvals/page.tsx";
import { POLL_MS, useCaller, useOverview, useWhenChanged } from "./lib/api.ts";
import { counted } from "./lib/format.ts";
import { link, type Params, useRoute } from "./lib/route.ts";
import { signOut } from "./lib/session.ts";
import { KillSwitchPage } from "./pages/kill-switch.tsx";
import { MetricsPage } from "./pages/metrics.tsx";
import { OutcomesPage } from "./pages/outcomes.tsx";
import { Brand } from "./pages/sign-in.tsx";
import { TaskPage } from "./pages/task.tsx";
import { TasksPage } from "./pages/tasks.tsx";
import { TrailPage } from "./pages/trail.tsx";
import { ReachPage } from "./reach/page.tsx";
import { Empty, Notice } from "./ui/screens.tsx";
import { Text } from "./ui/text.tsx";

/** The lab carries the engine, so it loads when it is opened. */
const LabPage = lazy(() => import("./lab/page.tsx"));
const MOST_COUNTED = 99;

interface Section {
  path: string;
  title: string;
  icon: LucideIcon;
  page: ComponentType<{ params: Params }>;
  /** The figure of the overview that says how much waits there. Traces have no such section. */
  waiting?: "pending" | "unobserved" | "suspended";
}

const Tasks: Section["page"] = ({ params }) =>
  params.task ? <TaskPage key={params.task} task={params.task} step={params.step} /> : <TasksPage params={params} />;

const SECTIONS: Section[] = [
  { path: "tasks", title: "Tasks", icon: ListTree, page: Tasks },
  { path: "approvals", title: "Approvals", icon: Inbox, page: ApprovalsPage, waiting: "pending" },
  { path: "outcomes", title: "Outcomes", icon: CircleHelp, page: OutcomesPage, waiting: "unobserved" },
  { path: "kill-switch", title: "Kill switch", icon: Power, page: KillSwitchPage, waiting: "suspended" },
  { path: "trail", title: "Audit trail", icon: ScrollText, page: TrailPage },
  { path: "metrics", title: "Metrics", icon: ChartColumn, page: MetricsPage },
  { path: "reach", title: "Reach", icon: Network, page: ReachPage },
  { path: "lab", title: "Lab", icon: FlaskConical, page: LabPage },
];

/** Keeps a page that fails from taking the navigation with it. */
class Contained extends Component<{ children: ReactNode }> {
  override state = { hasFailed: false };
  static getDerivedStateFromError = () => ({ hasFailed: true });

  override render(): ReactNode {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Empty icon={SearchX} title="This page could not be shown">
        Reload to try again.
      </Empty>
    );
  }
}

function Account() {
  const { name, role, tenant } = useCaller();
  return (
    <div className="account">
      <p>
        <strong>
          <Text>{name}</Text>
        </strong>
        <span className="quiet">
          {role} · <Text>{tenant}</Text>
        </span>
      </p>
      <button type="button" className="button bare" aria-label="Sign out" title="Sign out" onClick={() => signOut()}>
        <LogOut />
      </button>
    </div>
  );
}

export function Shell() {
  const { page, params } = useRoute();
  const { data: overview, error } = useOverview(POLL_MS);
  const main = useRef<HTMLElement>(null);
  const current = SECTIONS.find(({ path }) => path === (page || "tasks"));
  const place = `${current?.path} ${params.task}`;
  useWhenChanged(place, () => {
    main.current?.focus();
    scrollTo(0, 0);
  });

  return (
    <div className="shell">
      <button type="button" className="button skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <header className="sidebar">
        <Brand />
        <nav aria-label="Sections">
          {SECTIONS.filter(({ waiting }) => !(waiting && overview?.isImported)).map((section) => {
            const count = (section.waiting && overview?.[section.waiting]) || 0;
            return (
              <a key={section.path} href={link(section.path)} aria-current={section === current ? "page" : undefined}>
                <section.icon />
                {section.title}
                {count > 0 && <span className="count">{count > MOST_COUNTED ? `${MOST_COUNTED}+` : count}</span>}
              </a>
            );
          })}
        </nav>
        <Account />
      </header>
      <main ref={main} tabIndex={-1} className="stack">
        {error && (
          <div className="pinned">
            <Notice tone="block" isAlert>
              <strong>Connection lost.</strong> <Text>{error.message}</Text> What you see may be out of date. The
              console keeps trying.
            </Notice>
          </div>
        )}
        {!!overview?.suspended && page !== "kill-switch" && (
          <Notice tone="block">
            The <a href={link("kill-switch")}>kill switch</a> is on: {counted(overview.suspended, "suspension")} in
            force.
          </Notice>
        )}
        <Contained key={place}>
          <Suspense fallback={<output className="loading">Loading…</output>}>
            {current ? <current.page params={params} /> : <Empty icon={SearchX} title="There is no such page" />}
          </Suspense>
        </Contained>
      </main>
    </div>
  );
}
