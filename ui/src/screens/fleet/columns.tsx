import type { Api, QueryOf } from "~/api/control";
import { Badge, StateBadge } from "~/components/badge";
import { type Column, TwoLines } from "~/components/table";
import { TenantLink } from "~/components/tenant-picker";
import { Meter, Money, Sparkline } from "~/components/values";
import { shareOf } from "~/format/money";
import { formatCount, formatPercent } from "~/format/number";
import { formatDuration } from "~/format/time";
import { ATTENTION, QUOTA_STATES, TIERS } from "../tenant/looks";

type Tenant = Api["TenantSummary"];

export const COLUMNS: Column<Tenant, NonNullable<QueryOf<"/api/tenants">["sort"]>>[] = [
  {
    header: "Tenant",
    sortKey: "name",
    cell: (tenant) => (
      <TwoLines below={<Concerns tenant={tenant} />}>
        <TenantLink slug={tenant.slug} name={tenant.name} />
      </TwoLines>
    ),
  },
  {
    header: "Spend",
    sortKey: "spend",
    width: 120,
    numeric: true,
    cell: ({ spend }) => (
      <span className="bright">
        <Money amount={spend.charged} />
      </span>
    ),
  },
  {
    header: "14 days",
    width: 104,
    optional: true,
    cell: ({ trend }) => <Sparkline values={trend.map(Number)} label="Spend on each of the last 14 days" />,
  },
  {
    header: "Forecast",
    sortKey: "forecast",
    width: 120,
    numeric: true,
    cell: (tenant) => <Money amount={tenant.forecast} />,
  },
  {
    header: "Budget used",
    sortKey: "budget_used",
    width: 156,
    optional: true,
    cell: (tenant) => <Budget tenant={tenant} />,
  },
  {
    header: "Queue age",
    sortKey: "queue_age",
    width: 112,
    numeric: true,
    cell: (tenant) => <QueueAge tenant={tenant} />,
  },
  {
    header: "Quota",
    sortKey: "quota",
    width: 116,
    cell: (tenant) =>
      tenant.status === "suspended" ? (
        <Badge>Suspended</Badge>
      ) : (
        <StateBadge looks={QUOTA_STATES} state={tenant.quota_state} />
      ),
  },
  { header: "Tier", sortKey: "tier", width: 88, cell: ({ tier }) => <StateBadge looks={TIERS} state={tier} /> },
];

function Concerns({ tenant: { attention, slug } }: { tenant: Tenant }) {
  if (!attention[0]) return slug;
  const labels = attention.map((reason) => ATTENTION[reason].label);
  return (
    <span className="toned" data-tone={ATTENTION[attention[0]].tone} title={labels.join(", ")}>
      {labels.slice(0, 2).join(" · ")} {labels.length > 2 && `+${labels.length - 2}`}
    </span>
  );
}

function Budget({ tenant: { budget, spend, attention } }: { tenant: Tenant }) {
  if (budget === null) return <span className="small dim">No budget</span>;
  const used = shareOf(spend.charged, budget);
  const worry = attention.find((reason) => ["budget_exhausted", "grace_in_use", "budget_near"].includes(reason));
  return (
    <span className="row">
      <Meter used={used} tone={worry ? ATTENTION[worry].tone : "neutral"} label="Share of the monthly budget" />
      <span className="figure small" style={{ minWidth: 34, textAlign: "right" }}>
        {formatPercent(used)}
      </span>
    </span>
  );
}

function QueueAge({ tenant: { queue, attention } }: { tenant: Tenant }) {
  if (queue.depth === 0) return <span className="dim">0 ms</span>;
  return (
    <TwoLines below={`${formatCount(queue.depth)} waiting`}>
      <span className={attention.includes("queue_slow") ? "toned" : undefined} data-tone="attention">
        {formatDuration(queue.oldest_ms)}
      </span>
    </TwoLines>
  );
}
