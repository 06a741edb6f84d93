import { keepPreviousData } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Activity, Pause, Play } from "lucide-react";
import { useState } from "react";
import { type Api, api, pollEvery, type QueryOf } from "~/api/control";
import { Badge, optionsOf, StateBadge } from "~/components/badge";
import { Button } from "~/components/button";
import { SearchBox, Select } from "~/components/fields";
import { Page } from "~/components/page";
import { Empty, Loaded, NoMatches } from "~/components/states";
import { type Column, Pager, Table } from "~/components/table";
import { TenantLink, TenantPicker } from "~/components/tenant-picker";
import { useCursor, useFilters } from "~/components/use-filters";
import { Absent, Count, Instant } from "~/components/values";
import { formatDuration, localZone } from "~/format/time";
import { sentenceCase } from "~/format/words";
import { moneyColumn } from "../spend/events";
import { Duration, LANES, OUTCOMES, PeriodSelect } from "./looks";

export type RequestFilters = QueryOf<"/api/requests">;

type Request = Api["RequestSummary"];

const LIVE = pollEvery(2000);
const STILL = { refetchInterval: false, refetchOnWindowFocus: false, refetchOnReconnect: false } as const;
const MINUTES_DEFAULT = 60;
const WAITS = [100, 1000, 5000, 30_000].map((ms) => ({
  value: `${ms}`,
  label: `Waited ${formatDuration(ms)}+`,
}));

const columns = (rows: Request[]): Column<Request>[] => [
  { header: `Time (${localZone})`, width: 168, cell: (row) => <Instant at={row.occurred_at} seconds bare /> },
  { header: "Tenant", cell: (row) => <TenantLink slug={row.tenant} /> },
  { header: "Model", cell: (row) => row.model ?? <Absent /> },
  { header: "Outcome", width: 116, cell: (row) => <StateBadge looks={OUTCOMES} state={row.outcome} /> },
  {
    header: "Provider or cause",
    optional: true,
    cell: (row) => (row.code ? sentenceCase(row.code) : (row.provider ?? <Absent />)),
  },
  { header: "Waited", width: 80, numeric: true, cell: (row) => <Duration ms={row.queue_ms} /> },
  {
    header: "Ran",
    width: 80,
    numeric: true,
    cell: (row) => <Duration ms={row.outcome === "refused" ? null : row.provider_ms} />,
  },
  { header: "Tokens", width: 80, numeric: true, optional: true, cell: (row) => <Count value={row.tokens} /> },
  { ...moneyColumn("Charged", "charged", rows), optional: true },
];

export function RequestsScreen() {
  const navigate = useNavigate();
  const { filters, setFilters, clearFilters, filtered } = useFilters<RequestFilters>();
  const { after, pager } = useCursor(filters);
  const [paused, setPaused] = useState(false);
  const live = !paused && !after;
  const requests = api.useQuery(
    "get",
    "/api/requests",
    { params: { query: { minutes: MINUTES_DEFAULT, ...filters, after } } },
    { placeholderData: keepPreviousData, ...(live ? LIVE : STILL) },
  );
  return (
    <Page
      title="Requests"
      status={<Badge tone={live ? "healthy" : "neutral"}>{live ? "Live" : "Paused"}</Badge>}
      summary="Calls as they end, answered or refused, newest first. Prompts and answers are never shown."
      actions={
        <>
          <PeriodSelect minutes={filters.minutes ?? MINUTES_DEFAULT} onChange={(minutes) => setFilters({ minutes })} />
          <Button
            icon={paused ? Play : Pause}
            unavailable={Boolean(after) && "Only the first page is live."}
            onClick={() => setPaused(!paused)}
          >
            {paused ? "Resume" : "Pause"}
          </Button>
        </>
      }
      footer={<Pager {...pager(requests.data?.next)} />}
    >
      <Filters />
      <Loaded query={requests} height={400}>
        {({ items }) => (
          <Table
            label="Requests"
            dense
            columns={columns(items)}
            rows={items}
            rowKey={({ id, outcome }) => `${id} ${outcome}`}
            onOpen={({ id }) => navigate({ to: "/requests/$id", params: { id } })}
            empty={
              filtered ? (
                <NoMatches onClear={clearFilters} />
              ) : (
                <Empty icon={Activity} title="No requests in the last hour">
                  Choose a longer period, or paste a request’s id into the search box.
                </Empty>
              )
            }
          />
        )}
      </Loaded>
    </Page>
  );
}

function Filters() {
  const { filters, setFilters, clearFilters, filtered } = useFilters<RequestFilters>();
  // Only the names are wanted, so the shortest period will do.
  const providers = api.useQuery("get", "/api/providers", { params: { query: { minutes: 1 } } }).data ?? [];
  return (
    <div className="row" style={{ flexWrap: "wrap" }}>
      <TenantPicker
        placeholder="All tenants"
        value={filters.tenant ?? undefined}
        onChange={(tenant) => setFilters({ tenant })}
      />
      <Select
        label="Outcome"
        any="Any outcome"
        value={filters.outcome ?? undefined}
        options={optionsOf(OUTCOMES)}
        onChange={(outcome) => setFilters({ outcome })}
      />
      <Select
        label="Wait"
        any="Any wait"
        value={filters.queue_ms_min?.toString()}
        options={WAITS}
        onChange={(ms) => setFilters({ queue_ms_min: ms ? Number(ms) : undefined })}
      />
      <Select
        label="Lane"
        any="Both lanes"
        value={filters.lane ?? undefined}
        options={optionsOf(LANES)}
        onChange={(lane) => setFilters({ lane })}
      />
      <Select
        label="Provider"
        any="Any provider"
        value={filters.provider ?? undefined}
        options={providers.map(({ name }) => ({ value: name, label: name }))}
        onChange={(provider) => setFilters({ provider })}
      />
      <SearchBox
        label="Exact model name"
        value={filters.model ?? undefined}
        onChange={(model) => setFilters({ model })}
      />
      {filtered && (
        <Button variant="quiet" onClick={clearFilters}>
          Clear
        </Button>
      )}
    </div>
  );
}
