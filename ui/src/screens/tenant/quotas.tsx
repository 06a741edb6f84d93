import { Gauge } from "lucide-react";
import type { Api } from "~/api/control";
import { StateBadge } from "~/components/badge";
import { Section } from "~/components/page";
import { Empty } from "~/components/states";
import { type Column, Table, TwoLines } from "~/components/table";
import { Absent, Count, Instant, Meter, Money } from "~/components/values";
import { shareOf } from "~/format/money";
import { formatPercent } from "~/format/number";
import { actionsColumn } from "../catalog/actions";
import { isSettable } from "../catalog/limits";
import { ownerOf, RaiseButton } from "./increases";
import { LIMITS, QUOTA_STATES } from "./looks";
import type { TabProps } from "./tenant";

type Quota = Api["Quota"];

const amountColumn = (header: string, field: "used" | "held" | "limit"): Column<Quota> => ({
  header,
  width: field === "held" ? 88 : 108,
  numeric: true,
  optional: field === "held" || undefined,
  cell: ({ kind, [field]: value }) =>
    value === null ? <Absent /> : LIMITS[kind].money ? <Money amount={value} /> : <Count value={Number(value)} />,
});

export function Quotas({ tenant }: TabProps) {
  const columns: Column<Quota>[] = [
    {
      header: "Quota",
      cell: (quota) => <TwoLines below={ownerOf(quota)}>{LIMITS[quota.kind].label}</TwoLines>,
    },
    { header: "In use", width: 150, optional: true, cell: (quota) => <Usage quota={quota} /> },
    amountColumn("Used", "used"),
    amountColumn("Held", "held"),
    amountColumn("Limit", "limit"),
    { header: "State", width: 116, cell: ({ state }) => <StateBadge looks={QUOTA_STATES} state={state} /> },
    {
      header: "Resets",
      width: 156,
      cell: ({ resets_at, kind }) =>
        resets_at ? (
          <TwoLines below={tenant.time_zone}>
            <Instant at={resets_at} zone={tenant.time_zone} bare />
          </TwoLines>
        ) : (
          <span className="dim">{LIMITS[kind].window ?? <Absent />}</span>
        ),
    },
    actionsColumn(
      80,
      (quota) => quota.level !== "platform" && isSettable(quota.kind) && <RaiseButton tenant={tenant} quota={quota} />,
    ),
  ];
  return (
    <Section title="Quotas" aside="Held is set aside for calls that are open now">
      <Table
        label="Quotas"
        columns={columns}
        rows={tenant.quotas}
        rowKey={(quota) => `${quota.scope_id} ${quota.kind}`}
        empty={
          <Empty icon={Gauge} title="No limits">
            Neither this tenant nor its plan has any.
          </Empty>
        }
      />
    </Section>
  );
}

function Usage({ quota: { used, held, limit, state } }: { quota: Quota }) {
  if (used === null) return <Absent />;
  const shares = { used: shareOf(used, limit), held: shareOf(held, limit) };
  const label = `${formatPercent(shares.used)} used, ${formatPercent(shares.held)} held`;
  return <Meter {...shares} tone={QUOTA_STATES[state].tone} label={label} />;
}
