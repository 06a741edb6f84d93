import { keepPreviousData } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { KeyRound } from "lucide-react";
import { type Api, api, type QueryOf } from "~/api/control";
import { type Looks, optionsOf, StateBadge } from "~/components/badge";
import { Select } from "~/components/fields";
import { Page } from "~/components/page";
import { Empty, Loaded, NoMatches } from "~/components/states";
import { type Column, Pager, Table, TwoLines } from "~/components/table";
import { TenantPicker } from "~/components/tenant-picker";
import { useCursor, useFilters } from "~/components/use-filters";
import { Age, Count } from "~/components/values";
import { formatDuration } from "~/format/time";
import { RequestAccess, RequestAccessButton } from "./request";

/** `request` opens the form for that tenant. */
export type SessionFilters = QueryOf<"/api/break-glass"> & { request?: string };

export const SESSION_STATES: Looks<Api["BreakGlassState"]> = {
  awaiting_approval: { label: "Awaiting approval", tone: "attention" },
  approved: { label: "Approved", tone: "healthy" },
  active: { label: "Active", tone: "progress" },
  denied: { label: "Denied", tone: "failed" },
  lapsed: { label: "Lapsed", tone: "neutral" },
  expired: { label: "Expired", tone: "neutral" },
  ended: { label: "Ended", tone: "neutral" },
};

const COLUMNS: Column<Api["BreakGlassSession"]>[] = [
  { header: "Tenant", cell: (row) => <TwoLines below={`${row.ticket}: ${row.reason}`}>{row.tenant_name}</TwoLines> },
  {
    header: "Asked by",
    width: 180,
    cell: (row) => <TwoLines below={<Age at={row.requested_at} />}>{row.requester.name}</TwoLines>,
  },
  { header: "Decided by", width: 160, optional: true, cell: (row) => row.decider?.name },
  { header: "Duration", width: 96, numeric: true, cell: (row) => formatDuration(row.seconds * 1000) },
  { header: "Reads", width: 80, numeric: true, cell: (row) => <Count value={row.reads} /> },
  { header: "State", width: 164, cell: (row) => <StateBadge looks={SESSION_STATES} state={row.state} /> },
];

export function SessionsScreen() {
  const navigate = useNavigate();
  const { filters, setFilters, clearFilters, filtered } = useFilters<SessionFilters>();
  const { request, ...query } = filters;
  const { after, pager } = useCursor(query);
  const sessions = api.useQuery(
    "get",
    "/api/break-glass",
    { params: { query: { ...query, after } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page
      title="Break-glass"
      summary="The only way that staff see a tenant’s content: approved by a second person, timed and recorded."
      actions={<RequestAccessButton variant="primary">Request access</RequestAccessButton>}
      footer={<Pager {...pager(sessions.data?.next)} />}
    >
      <div className="row">
        <TenantPicker placeholder="All tenants" value={filters.tenant} onChange={(tenant) => setFilters({ tenant })} />
        <Select
          label="State"
          any="Any state"
          value={filters.state}
          options={optionsOf(SESSION_STATES)}
          onChange={(state) => setFilters({ state })}
        />
      </div>
      <Loaded query={sessions}>
        {({ items }) => (
          <Table
            label="Break-glass sessions"
            columns={COLUMNS}
            rows={items}
            rowKey={({ id }) => id}
            onOpen={({ id }) => navigate({ to: "/break-glass/$id", params: { id } })}
            empty={
              filtered && !request ? (
                <NoMatches onClear={clearFilters} />
              ) : (
                <Empty icon={KeyRound} title="No sessions yet">
                  Request access when a ticket cannot be solved without seeing a tenant’s files.
                </Empty>
              )
            }
          />
        )}
      </Loaded>
      {request && <RequestAccess tenant={request} onClose={() => setFilters({ request: undefined })} />}
    </Page>
  );
}
