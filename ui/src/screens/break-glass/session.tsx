import { Link, useParams } from "@tanstack/react-router";
import { CloudOff, FolderOpen, Lock, ShieldAlert } from "lucide-react";
import { useState } from "react";
import { type Api, api, control, pollEvery } from "~/api/control";
import { useMay, useMe } from "~/api/me";
import { StateBadge } from "~/components/badge";
import { Button } from "~/components/button";
import { Confirm, DialogButton } from "~/components/dialogs";
import { Fact, Facts, Page, Section } from "~/components/page";
import { Empty, Loaded, Notice } from "~/components/states";
import { TenantLink } from "~/components/tenant-picker";
import { useNow } from "~/components/use-now";
import { Absent, Instant } from "~/components/values";
import { formatCountdown, formatDuration } from "~/format/time";
import { formatList, sentenceCase } from "~/format/words";
import { SwitchTo } from "~/shell/sandbox";
import { AwaitingApproval } from "../approvals/waiting";
import { SESSION_STATES } from "./sessions";
import { Viewer } from "./viewer";

type Props = { session: Api["BreakGlassSession"] };

const OVER: Partial<Record<Api["BreakGlassState"], string>> = {
  denied: "Security denied this request",
  lapsed: "This request lapsed unused",
  expired: "This session has expired",
  ended: "This session was ended",
};

export function SessionScreen() {
  const { id } = useParams({ from: "/break-glass/$id" });
  const me = useMe();
  const now = useNow(250);
  const query = api.useQuery("get", "/api/break-glass/{id}", { params: { path: { id } } }, pollEvery(1000));
  // Counted from the server's figure, so that a wrong clock here cannot stretch a session.
  const left = query.data?.remaining_ms == null ? undefined : query.data.remaining_ms - (now - query.dataUpdatedAt);
  const session =
    query.data && left !== undefined && left <= 0 ? { ...query.data, state: "expired" as const } : query.data;
  const isMine = session?.requester.id === me.id;
  return (
    <>
      {session?.state === "active" && left !== undefined && (
        <Notice
          banner
          tone="failed"
          icon={ShieldAlert}
          action={
            <strong className="figure" role="timer">
              {formatCountdown(left)} left
            </strong>
          }
        >
          <strong>Break-glass session on {session.tenant_name}.</strong> Every read is recorded under {session.ticket}.
        </Notice>
      )}
      <Page
        title={session ? `Access to ${session.tenant_name}` : "Break-glass session"}
        status={session && <StateBadge looks={SESSION_STATES} state={session.state} />}
        actions={(session?.state === "active" || session?.state === "approved") && <End session={session} />}
      >
        <Loaded query={{ ...query, data: session }}>
          {(session) => (
            <>
              {session.state === "awaiting_approval" ? (
                <AwaitingApproval id={id} isMine={isMine} />
              ) : (
                <Access session={session} isMine={isMine} confirmed={!query.error} onRead={query.refetch} />
              )}
              <Record session={session} />
            </>
          )}
        </Loaded>
      </Page>
    </>
  );
}

type AccessProps = Props & { isMine: boolean; confirmed: boolean; onRead: () => void };

/** Content is on screen only while the server keeps confirming that the session is open. */
function Access({ session, isMine, confirmed, onRead }: AccessProps) {
  const [opened, setOpened] = useState(false);
  const over = OVER[session.state];
  if (opened && confirmed && !over) return <Viewer session={session} onRead={onRead} />;
  return (
    <div className="placeholder" style={{ minHeight: 240 }}>
      {over ? (
        <Empty icon={Lock} title={over}>
          {session.state === "denied"
            ? session.decision_reason
            : "Its content is closed. More time needs a new request."}
        </Empty>
      ) : !confirmed ? (
        <Empty icon={CloudOff} title="Content hidden">
          The server cannot confirm that this session is still open.
        </Empty>
      ) : isMine ? (
        <Empty
          icon={FolderOpen}
          title="Access is approved"
          action={
            <Button variant="primary" onClick={() => setOpened(true)}>
              Open files
            </Button>
          }
        >
          {session.started_at
            ? "The clock is running."
            : `Your ${formatDuration(session.seconds * 1000)} start at the first read.`}
        </Empty>
      ) : (
        <Empty icon={Lock} title={`Open to ${session.requester.name} only`} action={<SwitchTo as="support" />}>
          Approving a session gives no access to its content.
        </Empty>
      )}
    </div>
  );
}

function Record({ session }: Props) {
  const trail = useMay("view_audit") && (
    <Link className="link" to="/audit" search={{ id: session.id }}>
      Audit entries
    </Link>
  );
  return (
    <div className="columns">
      <Section boxed title="Request">
        <Facts>
          <Fact label="Tenant">
            <TenantLink slug={session.tenant} name={session.tenant_name} />
          </Fact>
          <Fact label="Asked by">{session.requester.name}</Fact>
          <Fact label="Ticket">{session.ticket}</Fact>
          <Fact label="Reason">{session.reason}</Fact>
          <Fact label="Access">
            {sentenceCase(formatList(session.scopes))}, for {formatDuration(session.seconds * 1000)}
          </Fact>
        </Facts>
      </Section>
      <Section boxed title="Record" aside={trail}>
        <Facts>
          <Fact label="Asked">
            <Instant at={session.requested_at} seconds />
          </Fact>
          <Fact label="Decided by">{session.decider?.name ?? <Absent />}</Fact>
          <Fact label="First read">
            <Instant at={session.started_at} seconds />
          </Fact>
          <Fact label="End">
            <Instant at={session.ends_at} seconds />
          </Fact>
          <Fact label="Reads">{session.reads}</Fact>
        </Facts>
      </Section>
    </div>
  );
}

function End({ session }: Props) {
  return (
    <DialogButton
      variant="danger"
      dialog={(close) => (
        <Confirm
          title="End this session?"
          consequence={`${session.requester.name} loses access to ${session.tenant_name} at once. It cannot be reopened.`}
          action="End session"
          destructive
          onClose={close}
          onSubmit={() => control.POST("/api/break-glass/{id}/end", { params: { path: { id: session.id } }, body: {} })}
        />
      )}
    >
      End session
    </DialogButton>
  );
}
