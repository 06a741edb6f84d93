import { keepPreviousData } from "@tanstack/react-query";
import { Copy, KeyRound } from "lucide-react";
import { useState } from "react";
import { type Api, api } from "~/api/control";
import { type Looks, StateBadge } from "~/components/badge";
import { Button } from "~/components/button";
import { Sheet, SheetBody } from "~/components/dialogs";
import { Empty, Loaded } from "~/components/states";
import { type Column, Pager, Table, TwoLines } from "~/components/table";
import { useCursor } from "~/components/use-filters";
import { Age, copy, Instant } from "~/components/values";
import { localZone } from "~/format/time";
import { actionsColumn, Lead } from "../catalog/actions";
import { IssueButton, KeyActions } from "./key-forms";
import { TENANT_ROLES } from "./looks";
import type { TabProps } from "./tenant";

const KEY_STATES: Looks<Api["KeyState"]> = {
  active: { label: "Active", tone: "healthy" },
  expired: { label: "Expired", tone: "neutral" },
  revoked: { label: "Revoked", tone: "neutral" },
};

export function Keys({ tenant }: TabProps) {
  const { slug } = tenant;
  const [secret, setSecret] = useState<string | null>(null);
  const { after, pager } = useCursor(slug);
  const keys = api.useQuery(
    "get",
    "/api/tenants/{slug}/keys",
    { params: { path: { slug }, query: { after } } },
    { placeholderData: keepPreviousData },
  );
  const columns: Column<Api["ApiKey"]>[] = [
    {
      header: "Key",
      cell: (key) => <TwoLines below={<span className="mono">{key.prefix}…</span>}>{key.name}</TwoLines>,
    },
    {
      header: "Project",
      cell: (key) => (
        <TwoLines below={[TENANT_ROLES[key.role].label, key.user].filter(Boolean).join(" · ")}>{key.project}</TwoLines>
      ),
    },
    {
      header: "Issued",
      optional: true,
      cell: (key) => (
        <TwoLines below={`by ${key.issued_by?.name ?? "the tenant"}`}>
          <Age at={key.created_at} />
        </TwoLines>
      ),
    },
    { header: `Expires (${localZone})`, optional: true, cell: (key) => <Instant at={key.expires_at} bare /> },
    { header: "State", width: 104, cell: (key) => <StateBadge looks={KEY_STATES} state={key.state} /> },
    actionsColumn(
      232,
      (key) => key.state === "active" && <KeyActions tenant={tenant} apiKey={key} onSecret={setSecret} />,
    ),
  ];
  return (
    <>
      <Lead action={<IssueButton tenant={tenant} onSecret={setSecret} />}>
        The tenant’s applications call the gateway with these. Only their hashes are stored.
      </Lead>
      {secret && <SecretSheet secret={secret} onClose={() => setSecret(null)} />}
      <Loaded query={keys}>
        {({ items, next }) => (
          <>
            <Table
              label="Keys"
              columns={columns}
              rows={items}
              rowKey={(key) => key.id}
              empty={
                <Empty icon={KeyRound} title="No keys yet">
                  An operator issues the first.
                </Empty>
              }
            />
            {(next || after) && <Pager {...pager(next)} />}
          </>
        )}
      </Loaded>
    </>
  );
}

export function SecretSheet({ secret, onClose }: { secret: string; onClose: () => void }) {
  return (
    <Sheet title="Copy the key now" summary="It is shown only this once." onClose={onClose}>
      <SheetBody>
        <code className="input mono">{secret}</code>
        <Button variant="primary" icon={Copy} onClick={() => copy(secret)}>
          Copy key
        </Button>
      </SheetBody>
    </Sheet>
  );
}
