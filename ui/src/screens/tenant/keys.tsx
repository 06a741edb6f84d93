import { keepPreviousData } from "@tanstack/react-query";
import { Copy, KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { type Api, answerOf, api, control } from "~/api/control";
import { useUnless } from "~/api/me";
import { type Looks, StateBadge } from "~/components/badge";
import { Button } from "~/components/button";
import { Confirm, DialogButton, Sheet, SheetBody, SheetForm } from "~/components/dialogs";
import { TextField } from "~/components/fields";
import { Empty, Loaded, Notice } from "~/components/states";
import { type Column, Pager, Table, TwoLines } from "~/components/table";
import { toast } from "~/components/toast";
import { useCursor } from "~/components/use-filters";
import { Age, copy, Instant } from "~/components/values";
import { localZone } from "~/format/time";
import type { TabProps } from "./tenant";

const KEY_STATES: Looks<Api["KeyState"]> = {
  active: { label: "Active", tone: "healthy" },
  expired: { label: "Expired", tone: "neutral" },
  revoked: { label: "Revoked", tone: "neutral" },
};

export function Keys({ tenant }: TabProps) {
  const { slug } = tenant;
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
    { header: "Project", cell: (key) => key.project },
    {
      header: "Issued",
      cell: (key) => (
        <TwoLines below={`by ${key.issued_by?.name ?? "the tenant"}`}>
          <Age at={key.created_at} />
        </TwoLines>
      ),
    },
    { header: `Expires (${localZone})`, optional: true, cell: (key) => <Instant at={key.expires_at} bare /> },
    { header: "State", width: 104, cell: (key) => <StateBadge looks={KEY_STATES} state={key.state} /> },
    {
      header: "Actions",
      width: 104,
      numeric: true,
      cell: (key) => key.state === "active" && <Revoke tenant={tenant} apiKey={key} />,
    },
  ];
  return (
    <>
      <div className="row">
        <p className="dim">The tenant’s applications call the gateway with these. Only their hashes are stored.</p>
        <span className="push" />
        <Issue tenant={tenant} />
      </div>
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

function Issue({ tenant: { slug, name, has_credentials } }: TabProps) {
  const [secret, setSecret] = useState<string | null>(null);
  return (
    <>
      <DialogButton
        variant="primary"
        icon={Plus}
        unavailable={useUnless("manage_tenants", "issue keys")}
        dialog={(close) => (
          <SheetForm
            title="Issue a key"
            summary={`For ${name}`}
            action={has_credentials ? "Ask for key" : "Issue key"}
            onClose={close}
            onSubmit={async ({ text }) => {
              const body = { name: text("name"), project: text("project"), reason: text("reason") };
              const issued = await answerOf(
                control.POST("/api/tenants/{slug}/keys", { params: { path: { slug } }, body }),
              );
              setSecret(issued.secret);
              if (issued.approval) toast.success("Sent to security. Once approved, collect the key under Approvals.");
            }}
          >
            <TextField label="Name" name="name" />
            <TextField label="Project" name="project" defaultValue="default" />
            <TextField label="Reason" name="reason" multiline />
            {has_credentials && <Notice>A key can read this tenant’s content, so security must approve it.</Notice>}
          </SheetForm>
        )}
      >
        Issue key
      </DialogButton>
      {secret && <SecretSheet secret={secret} onClose={() => setSecret(null)} />}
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

function Revoke({ tenant, apiKey }: TabProps & { apiKey: Api["ApiKey"] }) {
  const path = { slug: tenant.slug, id: apiKey.id };
  return (
    <DialogButton
      small
      unavailable={useUnless("revoke_keys", "revoke keys")}
      dialog={(close) => (
        <Confirm
          title={`Revoke “${apiKey.name}”?`}
          consequence={`Every call that ${tenant.name} makes with this key will be refused. This cannot be undone.`}
          action="Revoke key"
          destructive
          onClose={close}
          onSubmit={async ({ text }) => {
            await control.DELETE("/api/tenants/{slug}/keys/{id}", {
              params: { path, query: { reason: text("reason") } },
            });
            toast.success("Key revoked");
          }}
        >
          <TextField label="Reason" name="reason" />
        </Confirm>
      )}
    >
      Revoke
    </DialogButton>
  );
}
