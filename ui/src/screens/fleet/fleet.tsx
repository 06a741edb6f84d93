import { keepPreviousData } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { LayoutGrid } from "lucide-react";
import { type Api, api, pollEvery, type QueryOf } from "~/api/control";
import { optionsOf } from "~/components/badge";
import { SearchBox, Select } from "~/components/fields";
import { Figure, Figures, Page } from "~/components/page";
import { Empty, Loaded, NoMatches } from "~/components/states";
import { Pager, Table } from "~/components/table";
import { useFilters } from "~/components/use-filters";
import { Count, Money } from "~/components/values";
import { formatCount, plural } from "~/format/number";
import { formatDuration } from "~/format/time";
import { DailySpendChart, QueueAgeChart } from "../tenant/charts";
import { TenantEditor } from "../tenant/editor";
import { QUOTA_STATES, TIERS } from "../tenant/looks";
import { COLUMNS } from "./columns";

export type FleetFilters = QueryOf<"/api/tenants">;

const PAGE_SIZE = 50;

export function FleetScreen() {
  const navigate = useNavigate();
  const { filters, setFilters, clearFilters, filtered } = useFilters<FleetFilters>();
  const { offset = 0, sort = "attention", reverse = false } = filters;
  const narrow = (changes: FleetFilters) => setFilters({ ...changes, offset: undefined });
  const fleet = api.useQuery(
    "get",
    "/api/tenants",
    { params: { query: { ...filters, limit: PAGE_SIZE } } },
    { ...pollEvery(2000), placeholderData: keepPreviousData },
  );
  const series = api.useQuery("get", "/api/series");
  const total = fleet.data?.total ?? 0;
  const end = Math.min(offset + PAGE_SIZE, total);

  return (
    <Page
      title="Fleet"
      actions={<TenantEditor />}
      footer={
        <Pager
          onPrevious={offset > 0 && (() => setFilters({ offset: Math.max(offset - PAGE_SIZE, 0) }))}
          onNext={end < total && (() => setFilters({ offset: end }))}
        >
          {total > 0 && `${formatCount(offset + 1)}–${formatCount(end)} of ${plural(total, "tenant")}`}
        </Pager>
      }
    >
      {fleet.data ? <Totals totals={fleet.data.totals} /> : <div className="placeholder" style={{ height: 94 }} />}
      <div className="columns">
        <DailySpendChart series={series} height={132} />
        <QueueAgeChart series={series} height={132} />
      </div>
      <div className="row">
        <SearchBox label="Search tenants" value={filters.q} onChange={(q) => narrow({ q })} />
        <Select
          label="Tier"
          any="All tiers"
          value={filters.tier}
          options={optionsOf(TIERS)}
          onChange={(tier) => narrow({ tier })}
        />
        <Select
          label="Quota state"
          any="Any quota state"
          value={filters.quota}
          options={optionsOf(QUOTA_STATES)}
          onChange={(quota) => narrow({ quota })}
        />
        <Select
          label="Attention"
          any="All tenants"
          value={filters.attention ? "only" : undefined}
          options={[{ value: "only", label: "Needs attention" }]}
          onChange={(only) => narrow({ attention: only && true })}
        />
        {sort === "attention" ? (
          <span className="push small dim">Most urgent first</span>
        ) : (
          <button
            type="button"
            className="push small link"
            onClick={() => narrow({ sort: undefined, reverse: undefined })}
          >
            Sort by urgency
          </button>
        )}
      </div>
      <Loaded query={fleet} height={400}>
        {({ items }) => (
          <Table
            label="Tenants"
            columns={COLUMNS}
            rows={items}
            rowKey={(tenant) => tenant.id}
            onOpen={({ slug }) => navigate({ to: "/tenants/$slug", params: { slug } })}
            sort={{
              key: sort,
              descending: reverse === (sort === "name"),
              onSort: (key) => narrow({ sort: key, reverse: key === sort && !reverse }),
            }}
            empty={
              filtered ? (
                <NoMatches onClear={clearFilters} />
              ) : (
                <Empty icon={LayoutGrid} title="No tenants yet">
                  An operator adds a provider and a model in the Catalog, then the first tenant here.
                </Empty>
              )
            }
          />
        )}
      </Loaded>
    </Page>
  );
}

function Totals({ totals: { spend, forecast, queue, tenants, needing_attention } }: { totals: Api["FleetTotals"] }) {
  return (
    <Figures>
      <Figure label="Spend this month" note={plural(spend.requests, "request")}>
        <Money amount={spend.charged} />
      </Figure>
      <Figure label="Month-end forecast" note="At this week’s pace">
        <Money amount={forecast} />
      </Figure>
      <Figure
        label="Oldest waiting call"
        note={`${formatCount(queue.depth)} waiting, ${formatCount(queue.running)} running`}
      >
        {formatDuration(queue.oldest_ms)}
      </Figure>
      <Figure label="Need attention" note={`Of ${plural(tenants, "tenant")}`}>
        <Count value={needing_attention} />
      </Figure>
    </Figures>
  );
}
