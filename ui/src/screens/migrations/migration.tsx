import { useParams } from "@tanstack/react-router";
import { Fingerprint } from "lucide-react";
import { type Api, api, control, pollEvery } from "~/api/control";
import { useMe, useUnless } from "~/api/me";
import { Badge, type Looks, StateBadge } from "~/components/badge";
import { Confirm, DialogButton } from "~/components/dialogs";
import { Figure, Figures, Page, Section } from "~/components/page";
import { Empty, Loaded, Notice } from "~/components/states";
import { type Column, Table, TwoLines } from "~/components/table";
import { TenantLink } from "~/components/tenant-picker";
import { Absent, Age, Count, Id, Meter } from "~/components/values";
import { formatCount, plural } from "~/format/number";
import { formatDuration } from "~/format/time";
import { AwaitingApproval } from "../approvals/waiting";
import { TIERS } from "../tenant/looks";
import { MIGRATION_STATES, writePause } from "./migrations";

const STEPS: Record<Api["MigrationStepKind"], { label: string; help: string; counts?: string }> = {
  provision: { label: "Provision", help: "Create the new home and start recording changes" },
  copy: { label: "Copy", help: "Copy a snapshot while the tenant keeps writing", counts: "row" },
  catch_up: { label: "Catch up", help: "Replay what changed during the copy", counts: "change" },
  verify: { label: "Verify", help: "Compare counts and hashes in both homes", counts: "row" },
  fence: { label: "Fence", help: "Hold writes briefly and drain the last changes", counts: "change" },
  switch: { label: "Switch", help: "Name the new home in the routing register" },
  purge: { label: "Purge", help: "Remove the tenant from its old home" },
};

const STEP_STATES: Looks<Api["MigrationStepState"]> = {
  pending: { label: "Pending", tone: "neutral" },
  running: { label: "Running", tone: "progress", busy: true },
  done: { label: "Done", tone: "healthy" },
  stopped: { label: "Stopped", tone: "failed" },
};

const STEP_COLUMNS: Column<Api["MigrationStep"]>[] = [
  { header: "Step", cell: ({ step }) => <TwoLines below={STEPS[step].help}>{STEPS[step].label}</TwoLines> },
  { header: "Progress", width: 240, numeric: true, cell: (step) => <Progress step={step} /> },
  {
    header: "Took",
    width: 96,
    numeric: true,
    cell: ({ started_at, finished_at }) =>
      started_at && finished_at ? formatDuration(Date.parse(finished_at) - Date.parse(started_at)) : <Absent />,
  },
  { header: "State", width: 116, cell: ({ state }) => <StateBadge looks={STEP_STATES} state={state} /> },
];

const digestColumns = (side: "source" | "destination", name: string): Column<Api["StoreVerification"]>[] => [
  { header: `${name} rows`, width: 96, numeric: true, cell: (store) => <Count value={store[side].rows} /> },
  { header: `${name} SHA-256`, width: 144, cell: (store) => <Id value={store[side].sha256} /> },
];

const VERIFICATION_COLUMNS: Column<Api["StoreVerification"]>[] = [
  { header: "Store", cell: ({ label }) => <span className="bright">{label}</span> },
  ...digestColumns("source", "Old"),
  ...digestColumns("destination", "New"),
  {
    header: "Result",
    width: 116,
    cell: ({ matches }) => <Badge tone={matches ? "healthy" : "failed"}>{matches ? "Match" : "Differs"}</Badge>,
  },
];

export function MigrationScreen() {
  const { id } = useParams({ from: "/migrations/$id" });
  const me = useMe();
  const query = api.useQuery("get", "/api/migrations/{id}", { params: { path: { id } } }, pollEvery(500));
  const move = query.data;
  return (
    <Page
      title={move ? `${move.tenant_name} to ${move.to}` : "Migration"}
      status={move && <StateBadge looks={MIGRATION_STATES} state={move.state} />}
      summary={
        move && (
          <>
            {move.requested_by} asked <Age at={move.created_at} />: {move.reason}
          </>
        )
      }
      actions={move && ["queued", "running"].includes(move.state) && <Cancel migration={move} />}
    >
      <Loaded query={query} height={480}>
        {(migration) => (
          <>
            {migration.state === "awaiting_approval" && migration.approval_id && (
              <AwaitingApproval id={migration.approval_id} isMine={migration.requested_by === me.name} />
            )}
            {migration.error && <Notice tone="failed">{migration.error}</Notice>}
            <Figures>
              <Figure label="From" note={`On server ${migration.source.server}`}>
                {TIERS[migration.from].label}
              </Figure>
              <Figure label="To" note={`On server ${migration.destination.server}`}>
                {TIERS[migration.to].label}
              </Figure>
              <Figure label="Write pause" note="Writes wait; they do not fail">
                {writePause(migration)}
              </Figure>
              <Figure label="Routing version" note={<TenantLink slug={migration.tenant} name="Open the tenant →" />}>
                {migration.routing_version ?? <Absent />}
              </Figure>
            </Figures>
            <Table
              label="Steps"
              columns={STEP_COLUMNS}
              rows={migration.steps}
              rowKey={({ step }) => step}
              empty={null}
            />
            <Section title="Verification" aside="Both homes, as of the same instant before the switch">
              <Table
                label="Verification"
                dense
                columns={VERIFICATION_COLUMNS}
                rows={migration.verification}
                rowKey={({ store }) => store}
                empty={
                  <Empty icon={Fingerprint} title="Not verified yet">
                    The route never switches unless every store matches.
                  </Empty>
                }
              />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Progress({ step: { step, state, rows, rows_total } }: { step: Api["MigrationStep"] }) {
  const { counts, label } = STEPS[step];
  if (!counts || state === "pending") return null;
  if (state !== "running" || !rows_total) return plural(rows, counts);
  return (
    <span className="row">
      <Meter used={rows / rows_total} tone="progress" label={`${label} progress`} />
      {formatCount(rows)} of {plural(rows_total, counts)}
    </span>
  );
}

function Cancel({ migration: { id, tenant_name, from, switched_at } }: { migration: Api["Migration"] }) {
  return (
    <DialogButton
      variant="danger"
      unavailable={
        useUnless("migrate", "cancel migrations") || (switched_at ? "The route has already switched." : false)
      }
      dialog={(close) => (
        <Confirm
          title="Stop this migration?"
          consequence={`${tenant_name} stays in its ${from} home and the partial copy is removed. You can start again later.`}
          action="Stop migration"
          destructive
          onClose={close}
          onSubmit={() => control.POST("/api/migrations/{id}/cancel", { params: { path: { id } } })}
        />
      )}
    >
      Stop migration
    </DialogButton>
  );
}
