import { Layers } from "lucide-react";
import { type Api, control } from "~/api/control";
import { useMe } from "~/api/me";
import type { Values } from "~/components/dialogs";
import { TextField } from "~/components/fields";
import { Empty } from "~/components/states";
import { type Column, Table, TwoLines } from "~/components/table";
import { Count, Money } from "~/components/values";
import { formatList } from "~/format/words";
import { actionsColumn, applyConfig, DeleteButton, editorWords, FormButton, Lead } from "./actions";
import type { CatalogProps } from "./catalog";
import {
  AllowList,
  Group,
  OptionalField,
  optionalCount,
  optionalText,
  Pairs,
  ReasonField,
  readAllowList,
} from "./form";
import { LimitsFields, LimitsSummary, readLimits } from "./limits";

type Entitlement = keyof Api["Entitlements"];

const ENTITLEMENTS: Record<Entitlement, string> = {
  models: "Models",
  features: "Features",
  regions: "Regions",
  data_classes: "Data classes",
  tools: "Tools",
};

const LISTS = Object.keys(ENTITLEMENTS) as Entitlement[];

/** A record, so that it stops compiling when the API gains a feature. */
const FEATURES = Object.keys({
  chat: true,
  responses: true,
  messages: true,
  embeddings: true,
  files: true,
  batches: true,
  tools: true,
  images: true,
  byok: true,
} satisfies Record<Api["Feature"], true>);

function scopeOf({ entitlements }: Api["PlanConfig"]) {
  const narrowed = LISTS.filter((list) => entitlements?.[list]).map((list) => ENTITLEMENTS[list].toLowerCase());
  return narrowed.length > 0 ? `Only listed ${formatList(narrowed)}` : "Everything allowed";
}

export function Plans({ catalog }: CatalogProps) {
  const columns: Column<Api["CatalogPlan"]>[] = [
    {
      header: "Plan",
      width: 220,
      cell: ({ settings }) => <TwoLines below={scopeOf(settings)}>{settings.name}</TwoLines>,
    },
    { header: "Limits", cell: ({ settings }) => <LimitsSummary limits={settings.limits} /> },
    { header: "Weight", width: 80, numeric: true, cell: ({ settings }) => settings.weight },
    {
      header: "Grace",
      width: 104,
      numeric: true,
      optional: true,
      cell: (plan) => <Money amount={plan.settings.grace} />,
    },
    { header: "Tenants", width: 88, numeric: true, cell: ({ tenants }) => <Count value={tenants} /> },
    actionsColumn(152, ({ settings }) => (
      <>
        <PlanEditor catalog={catalog} stored={settings} />
        <DeleteButton
          needs="configure"
          noun="plan"
          name={settings.name}
          consequence="Only a plan that no tenant is on can be deleted."
          onDelete={() => control.DELETE("/api/plans/{name}", { params: { path: { name: settings.name } } })}
        />
      </>
    )),
  ];
  return (
    <>
      <Lead action={<PlanEditor catalog={catalog} />}>A change to a plan reaches all its tenants at once.</Lead>
      <Table
        label="Plans"
        columns={columns}
        rows={catalog.plans}
        rowKey={({ settings }) => settings.name}
        empty={
          <Empty icon={Layers} title="No plans yet">
            A plan gives many tenants the same limits and entitlements.
          </Empty>
        }
      />
    </>
  );
}

function PlanEditor({ catalog, stored }: CatalogProps & { stored?: Api["PlanConfig"] }) {
  const { currency } = useMe();
  const known: Partial<Record<Entitlement, string[]>> = {
    models: catalog.models.map(({ settings }) => settings.name),
    features: FEATURES,
  };
  const save = (values: Values) => {
    const plan = {
      ...stored,
      name: stored?.name ?? values.text("name"),
      weight: optionalCount(values, "weight"),
      grace: optionalText(values, "grace"),
      limits: readLimits(values),
      entitlements: Object.fromEntries(LISTS.map((list) => [list, readAllowList(values, list)])),
    };
    return applyConfig({ plan: [plan] }, values, !stored, "Plan");
  };
  return (
    <FormButton {...editorWords("plan", stored?.name)} needs="configure" onSubmit={save}>
      {!stored && <TextField label="Name" name="name" />}
      <Pairs>
        <OptionalField
          label="Weight"
          name="weight"
          stored={stored?.weight}
          placeholder="1"
          help="Each tenant’s share of a busy provider, 1 to 1000."
        />
        <OptionalField
          label={`Grace (${currency})`}
          name="grace"
          stored={stored?.grace}
          placeholder="0"
          help="What critical projects may spend past the monthly budget."
        />
      </Pairs>
      <LimitsFields stored={stored?.limits} help="Each binds a tenant that does not set its own." />
      <Group title="Entitlements" help="An empty list allows nothing of its kind.">
        {LISTS.map((list) => (
          <AllowList
            key={list}
            label={ENTITLEMENTS[list]}
            name={list}
            stored={stored?.entitlements?.[list]}
            known={known[list]}
          />
        ))}
      </Group>
      <ReasonField />
    </FormButton>
  );
}
