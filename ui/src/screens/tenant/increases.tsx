import { type Api, control } from "~/api/control";
import { TextField } from "~/components/fields";
import { Fact, Facts, Section } from "~/components/page";
import { type Column, Table, TwoLines } from "~/components/table";
import { Instant } from "~/components/values";
import { sentenceCase } from "~/format/words";
import { actionsColumn, announce, ConfirmButton, FormButton } from "../catalog/actions";
import { Pairs, SelectField } from "../catalog/form";
import { LimitValue } from "../catalog/limits";
import { LIMITS, spansOf } from "./looks";
import type { TabProps } from "./tenant";

type Quota = Api["Quota"];

export const ownerOf = ({ level, owner }: Quota) =>
  level === "tenant" ? "Whole tenant" : `${sentenceCase(level)} ${owner}`;

/** A guide, rounded down to the cent or the unit. The server checks the exact ceiling. */
function roomOf({ kind, limit, increase }: Quota, percent: number) {
  const room = Math.max(((Number(limit) - Number(increase)) * percent) / 100 - Number(increase), 0);
  const decimals = LIMITS[kind].money ? 2 : 0;
  return (Math.floor(room * 10 ** decimals + 1e-6) / 10 ** decimals).toFixed(decimals);
}

export function RaiseButton({ tenant, quota }: TabProps & { quota: Quota }) {
  const { kind, scope_id } = quota;
  return (
    <FormButton
      label="Raise"
      needs="grant_increases"
      title="Grant a temporary increase"
      summary={`For ${tenant.name}. It ends by itself.`}
      action="Grant increase"
      onSubmit={({ text }) => {
        const amount = text("amount").trim();
        const body = { scope_id, kind, amount, seconds: Number(text("seconds")), reason: text("reason") };
        const params = { path: { slug: tenant.slug } };
        return announce(control.POST("/api/tenants/{slug}/increases", { params, body }), "Increase granted");
      }}
    >
      <Facts>
        <Fact label="Quota">
          {LIMITS[kind].label} <span className="dim">· {ownerOf(quota)}</span>
        </Fact>
        <Fact label="Limit now">
          <LimitValue kind={kind} value={quota.limit} />
        </Fact>
        <Fact label="You may add">
          <LimitValue kind={kind} value={roomOf(quota, tenant.increase_percent_max)} />{" "}
          <span className="dim">· all increases stay within {tenant.increase_percent_max}%</span>
        </Fact>
      </Facts>
      <Pairs>
        <TextField label="Amount to add" name="amount" />
        <SelectField label="Lasts" name="seconds" options={spansOf([1, 4, 24, 72, 168, 744])} initial="86400" />
      </Pairs>
      <TextField label="Reason" name="reason" multiline />
    </FormButton>
  );
}

export function Increases({ tenant }: TabProps) {
  if (tenant.increases.length === 0) return null;
  const columns: Column<Api["Increase"]>[] = [
    {
      header: "Quota",
      cell: ({ kind, scope_id }) => {
        const quota = tenant.quotas.find((one) => one.scope_id === scope_id);
        return <TwoLines below={quota && ownerOf(quota)}>{LIMITS[kind].label}</TwoLines>;
      },
    },
    {
      header: "Added",
      width: 108,
      numeric: true,
      cell: ({ kind, amount }) => <LimitValue kind={kind} value={amount} />,
    },
    {
      header: "Reason",
      cell: ({ reason, granted_by }) => <TwoLines below={`by ${granted_by.name}`}>{reason}</TwoLines>,
    },
    { header: "Ends", cell: ({ expires_at }) => <Instant at={expires_at} /> },
    actionsColumn(104, ({ id, kind }) => (
      <ConfirmButton
        label="End now"
        needs="grant_increases"
        title="End this increase now?"
        consequence={`The limit on ${LIMITS[kind].label.toLowerCase()} in ${tenant.name} drops back at once.`}
        action="End increase"
        onSubmit={() => {
          const params = { path: { slug: tenant.slug, id } };
          return announce(control.DELETE("/api/tenants/{slug}/increases/{id}", { params }), "Increase ended");
        }}
      />
    )),
  ];
  return (
    <Section title="Temporary increases" aside="Counted in the limits above">
      <Table
        label="Temporary increases"
        columns={columns}
        rows={tenant.increases}
        rowKey={({ id }) => id}
        empty={null}
      />
    </Section>
  );
}
