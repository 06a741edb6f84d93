import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ReceiptText } from "lucide-react";
import { useState } from "react";
import { type Api, api, type QueryOf } from "~/api/control";
import { Badge, StateBadge } from "~/components/badge";
import { Sheet, SheetBody } from "~/components/dialogs";
import { Fact, Facts } from "~/components/page";
import { Empty, Loaded } from "~/components/states";
import { type Column, Pager, Table } from "~/components/table";
import { useCursor } from "~/components/use-filters";
import { Count, Id, Instant, Money } from "~/components/values";
import { decimalsOf } from "~/format/money";
import { formatCount } from "~/format/number";
import { sentenceCase } from "~/format/words";
import { OUTCOMES } from "../requests/looks";

type LedgerEvent = Api["LedgerEvent"];
type Tokens = Api["Tokens"];

export function tokenColumns(total?: Tokens): Column<{ tokens: Tokens }>[] {
  const column = (header: string, count: (tokens: Tokens) => number) => ({
    header,
    width: 104,
    numeric: true,
    total: total && <Count value={count(total)} />,
    cell: (row: { tokens: Tokens }) => <Count value={count(row.tokens)} />,
  });
  return [
    { ...column("Tokens in", (t) => t.input + t.cached_input + t.cache_write + t.cache_write_long), optional: true },
    { ...column("Tokens out", (t) => t.output + t.reasoning), optional: true },
  ];
}

/** Ledger amounts, printed in full at one precision. */
export function moneyColumn<Field extends string>(
  header: string,
  field: Field,
  rows: Record<NoInfer<Field>, string>[],
  total?: Record<NoInfer<Field>, string>,
): Column<Record<Field, string>> {
  const decimals = decimalsOf(rows.map((row) => row[field]));
  return {
    header,
    width: 100 + decimals * 6,
    numeric: true,
    total: total && <Money amount={total[field]} decimals={decimals} />,
    cell: (row) => (
      <span className="bright">
        <Money amount={row[field]} decimals={decimals} />
      </span>
    ),
  };
}

type Props = { slug: string; zone: string; filter: QueryOf<"/api/tenants/{slug}/events"> };

export function Events({ slug, zone, filter }: Props) {
  const { after, pager } = useCursor([slug, filter]);
  const [open, setOpen] = useState<LedgerEvent>();
  const events = api.useQuery(
    "get",
    "/api/tenants/{slug}/events",
    { params: { path: { slug }, query: { ...filter, after } } },
    { placeholderData: keepPreviousData },
  );
  const columns = (rows: LedgerEvent[]): Column<LedgerEvent>[] => [
    {
      header: `Time (${zone})`,
      width: 200,
      cell: (event) => <Instant at={event.occurred_at} zone={zone} seconds bare />,
    },
    filter.model
      ? { header: "Project", cell: (event) => event.project }
      : { header: "Model", cell: (event) => event.model },
    { header: "Outcome", cell: (event) => <Outcome event={event} /> },
    ...tokenColumns(),
    moneyColumn("Cost", "cost", rows),
    moneyColumn("Charged", "charged", rows),
  ];
  return (
    <Loaded query={events}>
      {({ items, next }) => (
        <>
          <Table
            label="Events"
            dense
            columns={columns(items)}
            rows={items}
            rowKey={({ id }) => id}
            onOpen={setOpen}
            empty={
              <Empty icon={ReceiptText} title="No events">
                The ledger holds none for this choice.
              </Empty>
            }
          />
          <Pager {...pager(next)} />
          {open && <EventSheet event={open} zone={zone} onClose={() => setOpen(undefined)} />}
        </>
      )}
    </Loaded>
  );
}

function Outcome({ event }: { event: LedgerEvent }) {
  return (
    <span className="row">
      {event.kind === "call" ? (
        <StateBadge looks={OUTCOMES} state={event.outcome} />
      ) : (
        <Badge tone="progress">{sentenceCase(event.kind)}</Badge>
      )}
      {event.estimated && <Badge>Estimated</Badge>}
    </span>
  );
}

function EventSheet({ event, zone, onClose }: { event: LedgerEvent; zone: string; onClose: () => void }) {
  return (
    <Sheet title="Ledger event" summary="Events never change. A correction is a new event." onClose={onClose}>
      <SheetBody>
        <Facts>
          <Fact label="Event">
            <Id value={event.id} />
          </Fact>
          {event.corrects && (
            <Fact label="Corrects">
              <Id value={event.corrects} />
            </Fact>
          )}
          <Fact label="Time">
            <Instant at={event.occurred_at} zone={zone} seconds />
          </Fact>
          <Fact label="Outcome">
            <Outcome event={event} />
          </Fact>
          <Fact label="Project">{event.project}</Fact>
          <EventFacts event={event} />
          <Fact label="Request">
            <Link className="link" to="/requests/$id" params={{ id: event.corrects ?? event.id }}>
              Open its waits, attempts and explanation
            </Link>
          </Fact>
        </Facts>
      </SheetBody>
    </Sheet>
  );
}

/** What an event counted, and at what price. */
export function EventFacts({ event }: { event: LedgerEvent }) {
  return (
    <>
      <Fact label="Model">{`${event.model} at ${event.provider}`}</Fact>
      <Fact label="Price">{`Version ${event.price_version}, ${event.rate} rates`}</Fact>
      {Object.entries(event.tokens).map(
        ([kind, count]) =>
          count !== 0 && (
            <Fact key={kind} label={sentenceCase(kind)}>
              {formatCount(count)} <span className="dim">tokens</span>
            </Fact>
          ),
      )}
      <Fact label="Provider cost">
        <Money amount={event.cost} decimals={decimalsOf([event.cost])} />
      </Fact>
      <Fact label="Charged">
        <Money amount={event.charged} decimals={decimalsOf([event.charged])} />
      </Fact>
    </>
  );
}
