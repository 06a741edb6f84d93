import { keepPreviousData } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { CircleCheck, Hourglass, TriangleAlert } from "lucide-react";
import { type Api, api, pollEvery } from "~/api/control";
import { useMay } from "~/api/me";
import { optionsOf } from "~/components/badge";
import { Select } from "~/components/fields";
import { Page, Section } from "~/components/page";
import { Empty, Loaded, NoMatches, Notice } from "~/components/states";
import { type Column, Table, TwoLines } from "~/components/table";
import { TenantLink, TenantPicker } from "~/components/tenant-picker";
import { useFilters } from "~/components/use-filters";
import { Absent, Count, Meter } from "~/components/values";
import { formatCount, plural } from "~/format/number";
import { formatDuration } from "~/format/time";
import { formatList } from "~/format/words";
import { Duration, formatRate, LANES, PeriodSelect } from "../requests/looks";

export type QueueFilters = { minutes?: number; tenant?: string; lane?: Api["Lane"] };

const MINUTES_DEFAULT = 15;

const COLUMNS: Column<Api["QueueRow"]>[] = [
  {
    header: "Tenant and lane",
    cell: (row) => (
      <TwoLines below={`${LANES[row.lane].label}, weight ${row.weight}`}>
        <TenantLink slug={row.tenant} name={row.tenant_name} />
      </TwoLines>
    ),
  },
  {
    header: "Age",
    width: 112,
    numeric: true,
    cell: (row) => (
      <TwoLines below={row.mean_wait_ms !== null && `mean ${formatDuration(row.mean_wait_ms)}`}>
        <Duration ms={row.depth > 0 ? row.oldest_ms : null} />
      </TwoLines>
    ),
  },
  {
    header: "Depth",
    width: 96,
    numeric: true,
    cell: (row) => <TwoLines below={`${formatCount(row.running)} running`}>{formatCount(row.depth)}</TwoLines>,
  },
  { header: "Calls", width: 80, numeric: true, optional: true, cell: (row) => <Count value={row.calls} /> },
  {
    header: "Token share",
    width: 140,
    numeric: true,
    cell: (row) => (
      <span className="row">
        <Meter used={row.share} tone="accent" label={plural(row.tokens, "token")} />
        <span style={{ width: 52 }}>{formatRate(row.share)}</span>
      </span>
    ),
  },
  {
    header: "Throttled",
    width: 96,
    numeric: true,
    cell: (row) => (
      <span
        className="toned"
        data-tone={row.throttled > 0 ? "attention" : "neutral"}
        title={plural(row.throttled, "call")}
      >
        {formatRate(row.throttle_rate)}
      </span>
    ),
  },
  {
    header: "Tokens/call",
    width: 112,
    numeric: true,
    cell: (row) => (row.tokens_per_request === null ? <Absent /> : <Count value={row.tokens_per_request} />),
  },
  {
    header: "Steps/run",
    width: 96,
    optional: true,
    numeric: true,
    cell: (row) => row.steps_per_run?.toFixed(1) ?? <Absent />,
  },
];

export function QueuesScreen() {
  const navigate = useNavigate();
  const { filters, setFilters, clearFilters } = useFilters<QueueFilters>();
  const { minutes = MINUTES_DEFAULT, tenant, lane } = filters;
  const report = api.useQuery(
    "get",
    "/api/queues",
    { params: { query: { minutes } } },
    { placeholderData: keepPreviousData, ...pollEvery(2000) },
  );
  const openRequests = (row: Api["QueueRow"]) =>
    navigate({ to: "/requests", search: { tenant: row.tenant, lane: row.lane, minutes } });
  const onOpen = useMay("view_requests") ? openRequests : undefined;
  return (
    <Page title="Queues" summary="Who is waiting for a provider, and who is taking the room.">
      <div className="row">
        <TenantPicker placeholder="All tenants" value={tenant} onChange={(tenant) => setFilters({ tenant })} />
        <Select
          label="Lane"
          any="Both lanes"
          value={lane}
          options={optionsOf(LANES)}
          onChange={(lane) => setFilters({ lane })}
        />
        <PeriodSelect minutes={minutes} onChange={(minutes) => setFilters({ minutes })} />
      </div>
      <Loaded query={report} height={400}>
        {({ rows, total, crowding }) => (
          <>
            {crowding.length === 0 && (
              <Notice icon={CircleCheck}>No provider is full, so no tenant is crowding another.</Notice>
            )}
            {crowding.map((full) => (
              <Crowding key={full.provider} {...full} />
            ))}
            {total > rows.length && (
              <Notice>
                This covers the {rows.length} queues with the oldest calls, then the most tokens, out of{" "}
                {formatCount(total)}. Every tenant’s own page shows its queue.
              </Notice>
            )}
            <Section title="By tenant and lane" aside="Age and depth are of this moment; the rest cover the period">
              <Table
                label="Queues"
                columns={COLUMNS}
                rows={rows.filter((row) => (!tenant || row.tenant === tenant) && (!lane || row.lane === lane))}
                rowKey={(row) => `${row.tenant} ${row.lane}`}
                onOpen={onOpen}
                empty={
                  rows.length > 0 ? (
                    <NoMatches onClear={clearFilters} />
                  ) : (
                    <Empty icon={Hourglass} title="No traffic">
                      No tenant has called in this period.
                    </Empty>
                  )
                }
              />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Crowding({ provider, slots, heaviest, waiting }: Api["Crowding"]) {
  const others = waiting.map((one) => `${one.tenant_name} (${formatDuration(one.oldest_ms)})`);
  return (
    <Notice tone="attention" icon={TriangleAlert}>
      <strong>
        <TenantLink slug={heaviest.tenant} name={heaviest.tenant_name} /> is crowding{" "}
        <Link className="link" to="/providers" search={{ provider }}>
          {provider}
        </Link>
        .
      </strong>{" "}
      It holds {formatCount(heaviest.running)} of {plural(slots, "slot")}, with {plural(heaviest.depth, "call")}{" "}
      waiting. {others.length > 0 ? `Also waiting there: ${formatList(others)}.` : "No other tenant is waiting there."}
    </Notice>
  );
}
