import { type ReactNode, useState } from "react";
import type { Api } from "~/api/control";
import { type Looks, StateBadge } from "~/components/badge";
import { Sheet, SheetBody } from "~/components/dialogs";
import { Fact, Facts } from "~/components/page";
import { type Column, Table } from "~/components/table";
import { TenantLink } from "~/components/tenant-picker";
import { Absent, Id, Instant } from "~/components/values";
import { localZone } from "~/format/time";
import { sentenceCase } from "~/format/words";

type Entry = Api["AuditEntry"];

export const TOPICS: Record<Api["AuditTopic"], { label: string }> = {
  break_glass: { label: "Break-glass" },
  approval: { label: "Approvals" },
  migration: { label: "Migrations" },
  tenant: { label: "Tenants" },
  key: { label: "Keys" },
  limit: { label: "Limits" },
  configuration: { label: "Configuration" },
  report: { label: "Reports" },
  staff: { label: "Staff" },
  sign_in: { label: "Sign-in" },
};

export const OUTCOMES: Looks<Api["AuditOutcome"]> = {
  done: { label: "Done", tone: "neutral" },
  refused: { label: "Refused", tone: "failed" },
};

export function AuditTable({
  entries,
  empty,
  zone = localZone,
}: {
  entries: Entry[];
  empty: ReactNode;
  zone?: string;
}) {
  const [open, setOpen] = useState<Entry>();
  const columns: Column<Entry>[] = [
    { header: `Time (${zone})`, width: 180, cell: ({ at }) => <Instant at={at} zone={zone} seconds bare /> },
    { header: "What happened", cell: ({ sentence }) => <span className="wrap bright">{sentence}</span> },
    { header: "Topic", width: 120, optional: true, cell: ({ topic }) => TOPICS[topic].label },
    { header: "Outcome", width: 92, cell: ({ outcome }) => <StateBadge looks={OUTCOMES} state={outcome} /> },
  ];
  return (
    <>
      <Table
        label="Audit entries"
        dense
        columns={columns}
        rows={entries}
        rowKey={({ id }) => id}
        onOpen={setOpen}
        empty={empty}
      />
      {open && (
        <Sheet title="Audit entry" summary={open.sentence} onClose={() => setOpen(undefined)}>
          <SheetBody>
            <Facts>
              <Fact label="Time">
                <Instant at={open.at} zone={zone} seconds />
              </Fact>
              <Fact label="Actor">{open.actor.name}</Fact>
              <Fact label="Action">{sentenceCase(open.action)}</Fact>
              <Fact label="Outcome">
                <StateBadge looks={OUTCOMES} state={open.outcome} />
              </Fact>
              <Fact label="Tenant">
                <TenantLink slug={open.tenant} />
              </Fact>
              <Fact label="Reason">{open.reason ?? <Absent />}</Fact>
              <Recorded label="Before" value={open.before} />
              <Recorded label="After" value={open.after} />
              <Fact label="Entry">
                <Id value={open.id} />
              </Fact>
              <Fact label="Request">{open.request_id ? <Id value={open.request_id} /> : <Absent />}</Fact>
            </Facts>
          </SheetBody>
        </Sheet>
      )}
    </>
  );
}

/** Nested values as one line each, such as ["home tier", "pool"]. */
function linesOf(value: unknown, path: string[] = []): [string, string][] {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) {
    return Object.entries(value).flatMap(([key, inner]) => linesOf(inner, [...path, key]));
  }
  return [[path.join(" "), typeof value === "string" ? value : value === null ? "none" : JSON.stringify(value)]];
}

function Recorded({ label, value }: { label: string; value: unknown }) {
  if (value == null) return null;
  return (
    <Fact label={label}>
      {linesOf(value).map(([field, text]) => (
        <p key={field}>
          <span className="dim">{sentenceCase(field)}</span> {text}
        </p>
      ))}
    </Fact>
  );
}
