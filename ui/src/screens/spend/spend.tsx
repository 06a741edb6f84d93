import { keepPreviousData } from "@tanstack/react-query";
import { ReceiptText } from "lucide-react";
import { type Api, api } from "~/api/control";
import { Button } from "~/components/button";
import { Select } from "~/components/fields";
import { Figure, Figures, Page, Section } from "~/components/page";
import { Empty, Loaded } from "~/components/states";
import { type Column, Table } from "~/components/table";
import { TenantLink, TenantPicker } from "~/components/tenant-picker";
import { useFilters } from "~/components/use-filters";
import { Count, Money } from "~/components/values";
import { shareOf } from "~/format/money";
import { formatCount, formatPercent } from "~/format/number";
import { formatDay, formatMonth } from "~/format/time";
import { Events, moneyColumn, tokenColumns } from "./events";

/** A `model` or a `day` opens the events behind it. */
export type SpendFilters = { tenant?: string; month?: string; model?: string; day?: string };

/** In a short window the events would otherwise open out of sight. */
const reveal = (start: HTMLElement | null) => start?.scrollIntoView({ block: "nearest" });

export function SpendScreen() {
  const { filters, setFilters } = useFilters<SpendFilters>();
  const { month, model, day } = filters;
  const largest = api.useQuery(
    "get",
    "/api/tenants",
    { params: { query: { sort: "spend", limit: 1 } } },
    { enabled: !filters.tenant },
  );
  const slug = filters.tenant ?? largest.data?.items[0]?.slug;
  const statement = api.useQuery(
    "get",
    "/api/tenants/{slug}/statement",
    { params: { path: { slug: slug ?? "" }, query: { month } } },
    { enabled: Boolean(slug), placeholderData: keepPreviousData },
  );
  const shown = statement.data;
  const show = (changes: SpendFilters) => setFilters({ tenant: slug, model: undefined, day: undefined, ...changes });
  return (
    <Page title="Spend" summary="A tenant’s month by model, straight from the ledger.">
      <div className="row">
        <TenantPicker value={slug} onChange={(tenant) => tenant && show({ tenant })} />
        {shown && (
          <>
            <Select
              label="Month"
              value={shown.month}
              options={[...new Set([shown.month, ...shown.months])]
                .sort()
                .reverse()
                .map((value) => ({ value, label: formatMonth(value) }))}
              onChange={(month) => show({ month })}
            />
            <span className="push small dim truncate">
              <TenantLink slug={shown.tenant} name={shown.tenant_name} />, {formatDay(shown.period.first_day)} to{" "}
              {formatDay(shown.period.last_day)}, {shown.time_zone}
            </span>
          </>
        )}
      </div>
      {slug ? (
        <Loaded query={statement} height={320}>
          {(statement) => (
            <>
              <Totals total={statement.total} />
              <Lines statement={statement} chosen={model} onOpen={(model) => show({ model })} />
              {(model || day) && (
                <Section
                  title={`Events for ${model ?? formatDay(day ?? "")}`}
                  aside={
                    <Button small variant="quiet" onClick={() => show({})}>
                      Hide events
                    </Button>
                  }
                >
                  <div key={model ?? day} ref={reveal} style={{ marginBottom: -8, scrollMarginBottom: 200 }} />
                  <Events
                    slug={slug}
                    zone={statement.time_zone}
                    filter={day ? { day } : { month: statement.month, model }}
                  />
                </Section>
              )}
            </>
          )}
        </Loaded>
      ) : (
        <Loaded query={largest}>
          {() => (
            <Empty icon={ReceiptText} title="No tenants yet">
              Statements appear once there is a tenant.
            </Empty>
          )}
        </Loaded>
      )}
    </Page>
  );
}

function Totals({ total: { charged, cost, margin, requests, estimated_requests } }: { total: Api["UsageTotal"] }) {
  return (
    <Figures>
      <Figure label="Charged" note="What the tenant owes for usage">
        <Money amount={charged} />
      </Figure>
      <Figure label="Provider cost" note="What providers charge us">
        <Money amount={cost} />
      </Figure>
      <Figure label="Margin" note={Number(charged) > 0 && `${formatPercent(shareOf(margin, charged))} of the charge`}>
        <Money amount={margin} />
      </Figure>
      <Figure label="Requests" note={`${formatCount(estimated_requests)} with estimated tokens`}>
        <Count value={requests} />
      </Figure>
    </Figures>
  );
}

type LinesProps = { statement: Api["Statement"]; chosen?: string; onOpen: (model: string) => void };

function Lines({ statement: { lines, total }, chosen, onOpen }: LinesProps) {
  const columns: Column<Api["StatementLine"]>[] = [
    { header: "Model", total: "Total", cell: ({ model }) => <span className="bright">{model}</span> },
    {
      header: "Requests",
      width: 96,
      numeric: true,
      total: <Count value={total.requests} />,
      cell: (line) => <Count value={line.requests} />,
    },
    ...tokenColumns(total.tokens),
    moneyColumn("Cost", "cost", lines, total),
    { ...moneyColumn("Margin", "margin", lines, total), optional: true },
    moneyColumn("Charged", "charged", lines, total),
  ];
  return (
    <Section title="Statement" aside="Open a line to see its events">
      <Table
        label="Statement"
        dense
        columns={columns}
        rows={lines}
        rowKey={({ model }) => model}
        onOpen={({ model }) => onOpen(model)}
        isSelected={({ model }) => model === chosen}
        empty={
          <Empty icon={ReceiptText} title="No usage">
            This tenant made no calls in this month.
          </Empty>
        }
      />
    </Section>
  );
}
