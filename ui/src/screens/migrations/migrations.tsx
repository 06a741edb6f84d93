import { keepPreviousData } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { ArrowRight, ArrowRightLeft } from "lucide-react";
import { type Api, api, type QueryOf } from "~/api/control";
import { type Looks, optionsOf, StateBadge } from "~/components/badge";
import { Select } from "~/components/fields";
import { Page } from "~/components/page";
import { Empty, Loaded, NoMatches } from "~/components/states";
import { type Column, Pager, Table, TwoLines } from "~/components/table";
import { TenantPicker } from "~/components/tenant-picker";
import { useCursor, useFilters } from "~/components/use-filters";
import { Absent, Age } from "~/components/values";
import { formatDuration } from "~/format/time";
import { TIERS } from "../tenant/looks";
import { Move, MoveButton } from "./move";

/** `move` opens the form for that tenant. */
export type MigrationFilters = QueryOf<"/api/migrations"> & { move?: string };

export const MIGRATION_STATES: Looks<Api["MigrationState"]> = {
  awaiting_approval: { label: "Awaiting approval", tone: "attention" },
  queued: { label: "Queued", tone: "progress", busy: true },
  running: { label: "Running", tone: "progress", busy: true },
  rolling_back: { label: "Rolling back", tone: "attention", busy: true },
  done: { label: "Done", tone: "healthy" },
  failed: { label: "Failed", tone: "failed" },
  cancelled: { label: "Cancelled", tone: "neutral" },
  denied: { label: "Denied", tone: "neutral" },
};

export const writePause = ({ write_pause_ms }: Api["Migration"]) =>
  write_pause_ms == null ? <Absent /> : formatDuration(write_pause_ms);

const COLUMNS: Column<Api["Migration"]>[] = [
  { header: "Tenant", cell: (row) => <TwoLines below={row.reason}>{row.tenant_name}</TwoLines> },
  {
    header: "Move",
    width: 172,
    cell: ({ from, to }) => (
      <span className="row">
        <StateBadge looks={TIERS} state={from} />
        <ArrowRight className="dim" aria-label="to" />
        <StateBadge looks={TIERS} state={to} />
      </span>
    ),
  },
  {
    header: "Asked by",
    width: 170,
    cell: (row) => <TwoLines below={<Age at={row.created_at} />}>{row.requested_by}</TwoLines>,
  },
  { header: "Write pause", width: 120, numeric: true, optional: true, cell: writePause },
  { header: "State", width: 164, cell: ({ state }) => <StateBadge looks={MIGRATION_STATES} state={state} /> },
];

export function MigrationsScreen() {
  const navigate = useNavigate();
  const { filters, setFilters, clearFilters, filtered } = useFilters<MigrationFilters>();
  const { move, ...query } = filters;
  const { after, pager } = useCursor(query);
  const migrations = api.useQuery(
    "get",
    "/api/migrations",
    { params: { query: { ...query, after } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page
      title="Migrations"
      summary="Moves between isolation tiers, made while the tenant keeps working."
      actions={<MoveButton variant="primary">Migrate a tenant</MoveButton>}
      footer={<Pager {...pager(migrations.data?.next)} />}
    >
      <div className="row">
        <TenantPicker placeholder="All tenants" value={filters.tenant} onChange={(tenant) => setFilters({ tenant })} />
        <Select
          label="State"
          any="Any state"
          value={filters.state}
          options={optionsOf(MIGRATION_STATES)}
          onChange={(state) => setFilters({ state })}
        />
      </div>
      <Loaded query={migrations}>
        {({ items }) => (
          <Table
            label="Migrations"
            columns={COLUMNS}
            rows={items}
            rowKey={({ id }) => id}
            onOpen={({ id }) => navigate({ to: "/migrations/$id", params: { id } })}
            empty={
              filtered && !move ? (
                <NoMatches onClear={clearFilters} />
              ) : (
                <Empty icon={ArrowRightLeft} title="No migrations yet">
                  An operator moves a tenant when it needs a stronger boundary or has outgrown its home.
                </Empty>
              )
            }
          />
        )}
      </Loaded>
      {move && <Move tenant={move} onClose={() => setFilters({ move: undefined })} />}
    </Page>
  );
}
