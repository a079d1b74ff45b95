import useSWR from "swr";
import type { Counts, Trends } from "../../src/console/types.ts";
import { titleOf } from "../chain/wording.ts";
import { counted, moment, number } from "../lib/format.ts";
import { link, type Params, replace } from "../lib/route.ts";
import { Codes, type Tone } from "../ui/badges.tsx";
import { Segments } from "../ui/controls.tsx";
import { Table } from "../ui/paged.tsx";
import { Loaded, Notice, PageHeader } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";

const REFRESH_MS = 60_000;
const RANGES = [
  ["24h", "24 hours"],
  ["7d", "7 days"],
  ["30d", "30 days"],
] as const;

interface Metric {
  count: keyof Counts;
  title: string;
  tone: Tone;
  shareOf?: keyof Counts;
}

const METRICS: Metric[] = [
  { count: "tasks", title: "Tasks", tone: "neutral" },
  { count: "interrupted", title: "Tasks interrupted", tone: "require_approval", shareOf: "tasks" },
  { count: "blocked", title: "Tasks with a block", tone: "block", shareOf: "tasks" },
  { count: "calls", title: "Calls", tone: "neutral" },
  { count: "stopped", title: "Calls stopped", tone: "require_approval", shareOf: "calls" },
  { count: "incomplete", title: "Tasks with evidence missing", tone: "neutral", shareOf: "tasks" },
];

const percent = new Intl.NumberFormat("en-US", { style: "percent", maximumFractionDigits: 1 });

function Chart({ metric, periods, span }: { metric: Metric; periods: Trends["periods"]; span: string }) {
  const { count, title, tone, shareOf } = metric;
  const sum = (name: keyof Counts): number => periods.reduce((total, period) => total + period[name], 0);
  const peak = Math.max(...periods.map((period) => period[count]));
  return (
    <section className="card metric" data-tone={tone}>
      <h2>{title}</h2>
      <p>
        <strong>{number(sum(count))}</strong>
        {shareOf && sum(shareOf) > 0 && (
          <span className="quiet">
            {percent.format(sum(count) / sum(shareOf))} of {shareOf}
          </span>
        )}
      </p>
      <div
        className="bars"
        role="img"
        aria-label={`Oldest first: ${periods.map((period) => period[count]).join(", ")}`}
      >
        {periods.map((period) => (
          <div key={period.start} title={`${number(period[count])} from ${moment(period.start)}`}>
            <div style={{ height: `${(100 * period[count]) / (peak || 1)}%` }} />
          </div>
        ))}
      </div>
      <footer className="quiet">
        <span>{span} ago</span>
        {peak > 0 && <span>peak {number(peak)}</span>}
        <span>now</span>
      </footer>
    </section>
  );
}

export function MetricsPage({ params }: { params: Params }) {
  const [range, span] = RANGES.find(([range]) => range === params.range) ?? RANGES[1];
  const read = useSWR<Trends>(`console/trends?range=${range}`, { refreshInterval: REFRESH_MS });
  return (
    <>
      <PageHeader title="Metrics" about="Separate figures, with no blended score. A task counts when it began.">
        <Segments label="Range" options={RANGES} value={range} onChange={(range) => replace("metrics", { range })} />
      </PageHeader>
      <Loaded read={read}>
        {({ periods, codes, countedSince }) => (
          <>
            {countedSince && (
              <Notice tone="warn">There are too many tasks: those before {moment(countedSince)} are left out.</Notice>
            )}
            <div className="metrics">
              {METRICS.map((metric) => (
                <Chart key={metric.count} metric={metric} periods={periods} span={span} />
              ))}
            </div>
            {codes.length > 0 && (
              <Table columns={["Finding", "Code", "Found in"]}>
                {codes.map(({ code, tasks }) => (
                  <tr key={code} className="linked">
                    <td className="lead wide">
                      <a href={link("tasks", { text: code })}>
                        <Text>{titleOf(code)}</Text>
                      </a>
                    </td>
                    <td>
                      <Codes codes={[code]} />
                    </td>
                    <td className="tight">{counted(tasks, "task")}</td>
                  </tr>
                ))}
              </Table>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
