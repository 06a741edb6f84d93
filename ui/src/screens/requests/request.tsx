import { Link, useParams } from "@tanstack/react-router";
import { Copy } from "lucide-react";
import { type Api, api } from "~/api/control";
import { Badge, StateBadge } from "~/components/badge";
import { Button } from "~/components/button";
import { Fact, Facts, Figure, Figures, Page, Section } from "~/components/page";
import { Loaded } from "~/components/states";
import { type Column, Table } from "~/components/table";
import { TenantLink, useTenant } from "~/components/tenant-picker";
import { Absent, copy, Id, Instant, Meter, Money } from "~/components/values";
import { decimalsOf, sumOf } from "~/format/money";
import { formatCount } from "~/format/number";
import { sentenceCase } from "~/format/words";
import { EventFacts } from "../spend/events";
import { LIMITS } from "../tenant/looks";
import { RequestsButton } from "./links";
import { Duration, formatRate, LANES, OUTCOMES } from "./looks";

type Props = { request: Api["RequestDetail"] };

export function RequestScreen() {
  const { id } = useParams({ from: "/requests/$id" });
  const query = api.useQuery("get", "/api/requests/{id}", { params: { path: { id } } });
  const found = query.data;
  return (
    <Page
      title={found?.model ? `Request to ${found.model}` : "Request"}
      status={found && <StateBadge looks={OUTCOMES} state={found.outcome} />}
      summary={<span className="mono">{id}</span>}
      actions={
        found && (
          <>
            {found.tenant && <RequestsButton filters={{ tenant: found.tenant }}>Tenant’s requests</RequestsButton>}
            <Button variant="primary" icon={Copy} onClick={() => copy(found.explanation)}>
              Copy explanation
            </Button>
          </>
        )
      }
    >
      <Loaded query={query} height={480}>
        {(request) => (
          <>
            <Headlines request={request} />
            <Section boxed title="Explanation for the customer" aside="Names no other tenant, provider or cost">
              <p className="bright" style={{ overflowWrap: "anywhere" }}>
                {request.explanation}
              </p>
            </Section>
            {request.attempts.length > 0 && <Attempts request={request} />}
            <div className="columns">
              {request.refusal && <Refusal refusal={request.refusal} code={request.code} />}
              <Caller request={request} />
              {request.events.map((event) => (
                <Section key={event.id} boxed title={event.corrects ? "Correction" : "Ledger event"}>
                  <Facts>
                    <EventFacts event={event} />
                  </Facts>
                </Section>
              ))}
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Headlines({ request }: Props) {
  const { queue_ms, provider_ms, waited_for, events, tokens, outcome } = request;
  const total = queue_ms + provider_ms;
  const charged = sumOf(events.map((event) => event.charged));
  const share = (ms: number) => (
    <span className="row">
      <Meter used={ms / total} tone="accent" label="Share of the time" />
      {formatRate(ms / total)}
    </span>
  );
  const ran = outcome !== "refused";
  return (
    <Figures>
      <Figure
        label="Queue wait"
        note={
          <>
            {ran && total > 0 && share(queue_ms)}
            {waited_for && `For room within ${waited_for}`}
          </>
        }
      >
        <Duration ms={queue_ms} />
      </Figure>
      <Figure label="Provider time" note={ran ? total > 0 && share(provider_ms) : "No provider was called"}>
        <Duration ms={ran ? provider_ms : null} />
      </Figure>
      <Figure label="Tokens" note={events.some((event) => event.estimated) && "Estimated: the provider gave no count"}>
        {formatCount(tokens)}
      </Figure>
      <Figure label="Charged" note={events.length > 1 && "After its correction"}>
        <Money amount={charged} decimals={decimalsOf([charged])} />
      </Figure>
    </Figures>
  );
}

type Attempt = Api["Attempt"] & { number: number };

const ATTEMPT_COLUMNS: Column<Attempt>[] = [
  { header: "Attempt", width: 88, cell: ({ number }) => number },
  {
    header: "Provider",
    width: 220,
    cell: ({ provider }) => (
      <Link className="link" to="/providers" search={{ provider }}>
        {provider}
      </Link>
    ),
  },
  {
    header: "Status",
    width: 132,
    cell: ({ status, error }) => <Badge tone={error ? "failed" : "healthy"}>{status ?? "No response"}</Badge>,
  },
  { header: "Result", cell: ({ error }) => <span className="wrap">{error ? sentenceCase(error) : "Answered"}</span> },
  { header: "Time to respond", width: 144, numeric: true, cell: ({ ms }) => <Duration ms={ms} /> },
];

function Attempts({ request }: Props) {
  return (
    <Section title="Provider attempts" aside="Provider time also counts pauses between attempts, and the answer itself">
      <Table
        label="Provider attempts"
        dense
        columns={ATTEMPT_COLUMNS}
        rows={request.attempts.map((attempt, index) => ({ ...attempt, number: index + 1 }))}
        rowKey={({ number }) => number}
        empty={null}
      />
    </Section>
  );
}

function Refusal({ refusal, code }: { refusal: Api["RequestRefusal"]; code: string | null }) {
  return (
    <Section boxed title="Why it was refused">
      <Facts>
        {refusal.breach && <Breach breach={refusal.breach} />}
        <Fact label="Response">
          <span className="mono">{`${refusal.status} ${code}`}</span>
        </Fact>
        <Fact label="Message">{refusal.message}</Fact>
      </Facts>
    </Section>
  );
}

function Breach({ breach }: { breach: Api["LimitBreach"] }) {
  const { label, money, window } = LIMITS[breach.kind];
  const decimals = decimalsOf([breach.limit, breach.used, breach.held, breach.needed]);
  const amount = (value: string) => (money ? <Money amount={value} decimals={decimals} /> : formatCount(Number(value)));
  return (
    <>
      <Fact label="Limit">
        {label} of {amount(breach.limit)}
      </Fact>
      <Fact label="Set on">
        {breach.level === "platform" ? "The whole platform" : `${sentenceCase(breach.level)} ${breach.owner}`}
      </Fact>
      <Fact label="Used">{amount(breach.used)}</Fact>
      <Fact label="Held">{amount(breach.held)}</Fact>
      <Fact label="Needed">{amount(breach.needed)}</Fact>
      <Fact label="Resets">
        {breach.resets_at ? <Instant at={breach.resets_at} seconds /> : (window ?? <Absent />)}
      </Fact>
    </>
  );
}

function Caller({ request }: Props) {
  const { tenant, key_prefix } = request;
  const name = useTenant(tenant ?? undefined).data?.name;
  return (
    <Section boxed title="Call">
      <Facts>
        <Fact label="Received">
          <Instant at={request.occurred_at} seconds />
        </Fact>
        <Fact label="Tenant">
          <TenantLink slug={tenant} name={name} />
        </Fact>
        <Fact label="Project">{request.project ?? <Absent />}</Fact>
        {request.user && <Fact label="User">{request.user}</Fact>}
        {tenant && key_prefix && (
          <Fact label="Key">
            <Link className="link mono" to="/tenants/$slug" params={{ slug: tenant }} search={{ tab: "keys" }}>
              {key_prefix}…
            </Link>
          </Fact>
        )}
        <Fact label="Endpoint">{request.endpoint ? sentenceCase(request.endpoint) : <Absent />}</Fact>
        <Fact label="Lane">{LANES[request.lane].label}</Fact>
        {request.run_id && (
          <Fact label="Agent run">
            <Id value={request.run_id} />
          </Fact>
        )}
        <Fact label="Policy version">{request.policy_version ?? <Absent />}</Fact>
      </Facts>
    </Section>
  );
}
