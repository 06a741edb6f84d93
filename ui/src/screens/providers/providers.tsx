import { keepPreviousData } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { CircleCheck, Server } from "lucide-react";
import { type Api, api } from "~/api/control";
import { useMay } from "~/api/me";
import { Chart } from "~/components/chart";
import { Page, Section } from "~/components/page";
import { Empty, Loaded } from "~/components/states";
import { type Column, Table, TwoLines } from "~/components/table";
import { TenantLink } from "~/components/tenant-picker";
import { useFilters } from "~/components/use-filters";
import { Count } from "~/components/values";
import { formatCount, plural } from "~/format/number";
import { formatDate, formatTime, localZone } from "~/format/time";
import { RequestsButton } from "../requests/links";
import { Duration, formatRate, PeriodSelect } from "../requests/looks";

export type ProviderFilters = { minutes?: number; provider?: string };

type Provider = Api["ProviderHealth"];

const MINUTES_DEFAULT = 60;
const DAY_MINUTES = 1440;
const CHART_HEIGHT = 160;

const count = (header: string, width: number, field: "attempts" | "rate_limited" | "failovers" | "affected_total") => ({
  header,
  width,
  numeric: true,
  cell: (row: Provider) => <Count value={row[field]} />,
});

const COLUMNS: Column<Provider>[] = [
  { header: "Provider", cell: (row) => <TwoLines below={row.region ?? "Any region"}>{row.name}</TwoLines> },
  {
    header: "Slots in use",
    width: 120,
    numeric: true,
    optional: true,
    cell: (row) => (
      <TwoLines below={`${formatCount(row.depth)} waiting`}>
        {formatCount(row.running)} of {formatCount(row.slots)}
      </TwoLines>
    ),
  },
  count("Attempts", 92, "attempts"),
  {
    header: "Errors",
    width: 88,
    numeric: true,
    cell: ({ errors, attempts }) => (
      <TwoLines below={attempts > 0 && formatRate(errors / attempts)}>
        <span className="toned" data-tone={errors > 0 ? "failed" : "neutral"}>
          <Count value={errors} />
        </span>
      </TwoLines>
    ),
  },
  count("429s", 76, "rate_limited"),
  count("Failovers", 96, "failovers"),
  { header: "Latency", width: 88, numeric: true, cell: (row) => <Duration ms={row.latency_ms} /> },
  count("Tenants hit", 112, "affected_total"),
];

export function ProvidersScreen() {
  const { filters, setFilters } = useFilters<ProviderFilters>();
  const { minutes = MINUTES_DEFAULT } = filters;
  const health = api.useQuery(
    "get",
    "/api/providers",
    { params: { query: { minutes } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page
      title="Providers"
      summary="How each provider is answering, and which tenants its errors reach."
      actions={<PeriodSelect minutes={minutes} onChange={(minutes) => setFilters({ minutes })} />}
    >
      <Loaded query={health} height={400}>
        {(providers) => {
          const worstFirst = providers.toSorted(
            (one, other) => other.errors - one.errors || other.attempts - one.attempts,
          );
          const chosen = providers.find(({ name }) => name === filters.provider) ?? worstFirst[0];
          return (
            <>
              <Table
                label="Providers"
                columns={COLUMNS}
                rows={providers}
                rowKey={({ name }) => name}
                isSelected={(row) => row === chosen}
                onOpen={({ name }) => setFilters({ provider: name })}
                empty={
                  <Empty icon={Server} title="No providers yet">
                    Their health appears here once an operator adds one.
                  </Empty>
                }
              />
              {chosen && (
                <Section
                  title={chosen.name}
                  aside={
                    <RequestsButton small filters={{ provider: chosen.name, minutes }}>
                      Its requests
                    </RequestsButton>
                  }
                >
                  <div className="stack">
                    {chosen.points.length > 0 && <Charts points={chosen.points} minutes={minutes} />}
                    <Affected provider={chosen} minutes={minutes} />
                  </div>
                </Section>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

const commonDivisor = (one: number, other: number): number => (other ? commonDivisor(other, one % other) : one);

/** The server leaves out the steps that had no attempts. Putting them back keeps the time axis even. */
function evenSteps(points: Api["ProviderPoint"][]) {
  const byTime = new Map(points.map((point) => [Date.parse(point.at), point]));
  const times = [...byTime.keys()];
  const first = Math.min(...times);
  const step = times.map((time) => time - first).reduce(commonDivisor) || 1;
  return Array.from({ length: (Math.max(...times) - first) / step + 1 }, (_, slot) => {
    const time = first + slot * step;
    return { at: new Date(time).toISOString(), point: byTime.get(time) };
  });
}

function Charts({ points, minutes }: { points: Api["ProviderPoint"][]; minutes: number }) {
  const steps = evenSteps(points);
  const slots = steps.map(({ at }) =>
    minutes > DAY_MINUTES ? `${formatDate(at, localZone)} ${formatTime(at, localZone)}` : formatTime(at, localZone),
  );
  const values = (of: (point: Api["ProviderPoint"]) => number | null) =>
    steps.map(({ point }) => (point ? of(point) : null));
  return (
    <div className="columns">
      <Section boxed title="Attempts" aside={localZone}>
        <Chart
          label="Attempts"
          height={CHART_HEIGHT}
          unit="count"
          slots={slots}
          series={[
            { name: "Answered", mark: "bar", ink: 5, values: values((one) => one.attempts - one.errors) },
            { name: "429s", mark: "bar", ink: 2, values: values((one) => one.rate_limited) },
            { name: "Other errors", mark: "bar", ink: 3, values: values((one) => one.errors - one.rate_limited) },
          ]}
        />
      </Section>
      <Section boxed title="Latency" aside="Mean time until a response began">
        <Chart
          label="Latency"
          height={CHART_HEIGHT}
          unit="milliseconds"
          slots={slots}
          series={[{ name: "Latency", mark: "bar", ink: 1, values: values((one) => one.latency_ms) }]}
        />
      </Section>
    </div>
  );
}

const AFFECTED_COLUMNS: Column<Api["AffectedTenant"]>[] = [
  { header: "Tenant affected", cell: (row) => <TenantLink slug={row.tenant} name={row.tenant_name} /> },
  { header: "Errors met", width: 120, numeric: true, cell: (row) => <Count value={row.errors} /> },
];

function Affected({ provider: { affected, affected_total }, minutes }: { provider: Provider; minutes: number }) {
  const navigate = useNavigate();
  // Not filtered by provider: a call that failed over is listed under the provider that answered it.
  const openRequests = ({ tenant }: Api["AffectedTenant"]) =>
    navigate({ to: "/requests", search: { tenant, minutes } });
  return (
    <>
      <Table
        label="Tenants affected"
        dense
        columns={AFFECTED_COLUMNS}
        rows={affected}
        rowKey={({ tenant }) => tenant}
        onOpen={useMay("view_requests") ? openRequests : undefined}
        empty={
          <Empty icon={CircleCheck} title="No tenant affected">
            This provider returned no errors in this period.
          </Empty>
        }
      />
      {affected_total > affected.length && (
        <p className="small dim">
          And {plural(affected_total - affected.length, "other tenant")}, with no more errors each.
        </p>
      )}
    </>
  );
}
