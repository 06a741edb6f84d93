import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Inbox } from "lucide-react";
import { type Api, answerOf, api, control, type QueryOf } from "~/api/control";
import { useMay, useMe } from "~/api/me";
import { Badge, type Looks, optionsOf, StateBadge } from "~/components/badge";
import { Button } from "~/components/button";
import { Select } from "~/components/fields";
import { Page } from "~/components/page";
import { Empty, Loaded, NoMatches } from "~/components/states";
import { type Column, Pager, Table } from "~/components/table";
import { toast } from "~/components/toast";
import { useCursor, useFilters } from "~/components/use-filters";
import { Age } from "~/components/values";
import { SecretSheet } from "../tenant/keys";
import { Decision } from "./decision";

export type ApprovalFilters = QueryOf<"/api/approvals">;
type Approval = Api["Approval"];

const STATES: Looks<Api["ApprovalState"]> = {
  pending: { label: "Pending", tone: "attention" },
  approved: { label: "Approved", tone: "healthy" },
  denied: { label: "Denied", tone: "failed" },
  withdrawn: { label: "Withdrawn", tone: "neutral" },
  lapsed: { label: "Lapsed", tone: "neutral" },
};

export function ApprovalsScreen() {
  const me = useMe();
  const navigate = useNavigate();
  const { filters, setFilters, clearFilters, filtered } = useFilters<ApprovalFilters>();
  const { after, pager } = useCursor(filters);
  const approvals = api.useQuery(
    "get",
    "/api/approvals",
    { params: { query: { ...filters, after } } },
    { placeholderData: keepPreviousData },
  );
  const collect = useMutation({
    mutationFn: ({ id, tenant }: Approval) =>
      answerOf(control.POST("/api/tenants/{slug}/keys/{id}/collect", { params: { path: { slug: tenant ?? "", id } } })),
    onError: toast.failure,
  });
  const open = ({ kind, id, tenant }: Approval) => {
    if (kind === "break_glass") navigate({ to: "/break-glass/$id", params: { id } });
    else if (kind === "migration") navigate({ to: "/migrations/$id", params: { id } });
    else if (tenant) navigate({ to: "/tenants/$slug", params: { slug: tenant } });
  };
  const columns: Column<Approval>[] = [
    {
      header: "Request",
      cell: ({ requester, summary, reason }) => (
        <span className="wrap">
          <span className="bright">
            {requester.name} asks to {summary}
          </span>
          <span className="truncate small dim">{reason}</span>
        </span>
      ),
    },
    { header: "Asked", width: 128, optional: true, cell: (approval) => <Age at={approval.requested_at} /> },
    { header: "State", width: 108, cell: ({ state }) => <StateBadge looks={STATES} state={state} /> },
    {
      header: "Decision",
      width: 200,
      cell: (approval) => (
        <span className="row">
          <Decision approval={approval} small />
          {approval.collectable && approval.requester.id === me.id ? (
            <Button small variant="primary" busy={collect.isPending} onClick={() => collect.mutate(approval)}>
              Collect key
            </Button>
          ) : (
            approval.decider && (
              <span className="wrap">
                {approval.decider.name}
                <span className="truncate small dim" title={approval.decision_reason ?? undefined}>
                  {approval.decision_reason}
                </span>
              </span>
            )
          )}
        </span>
      ),
    },
  ];
  return (
    <Page
      title="Approvals"
      summary={
        useMay("approve")
          ? "Requests that need a second person. Nobody approves their own."
          : "What you have asked security to approve."
      }
      footer={<Pager {...pager(approvals.data?.next)} />}
    >
      <div className="row">
        <Select
          label="State"
          any="Any state"
          value={filters.state}
          options={optionsOf(STATES)}
          onChange={(state) => setFilters({ state })}
        />
      </div>
      <Loaded query={approvals}>
        {({ items }) => (
          <Table
            label="Approvals"
            columns={columns}
            rows={items}
            rowKey={({ id }) => id}
            onOpen={open}
            empty={
              filtered ? (
                <NoMatches onClear={clearFilters} />
              ) : (
                <Empty icon={Inbox} title="No requests yet">
                  Break-glass, moves to a weaker tier, new keys and privileged roles come here for approval.
                </Empty>
              )
            }
          />
        )}
      </Loaded>
      {collect.data?.secret && <SecretSheet secret={collect.data.secret} onClose={collect.reset} />}
    </Page>
  );
}

export function PendingCount() {
  const pending = api.useQuery("get", "/api/approvals", { params: { query: { state: "pending" } } }).data;
  if (!pending?.items.length) return null;
  return <Badge tone="attention">{`${pending.items.length}${pending.next ? "+" : ""}`}</Badge>;
}
