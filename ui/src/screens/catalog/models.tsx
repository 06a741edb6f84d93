import { Boxes } from "lucide-react";
import { useState } from "react";
import { type Api, control } from "~/api/control";
import { useMe } from "~/api/me";
import { Badge } from "~/components/badge";
import type { Values } from "~/components/dialogs";
import { TextField } from "~/components/fields";
import { Empty, Notice } from "~/components/states";
import { type Column, Table, TwoLines } from "~/components/table";
import { Instant, Money } from "~/components/values";
import { decimalsOf } from "~/format/money";
import { formatCount } from "~/format/number";
import { actionsColumn, applyConfig, DeleteButton, editorWords, FormButton, Lead } from "./actions";
import type { CatalogProps } from "./catalog";
import {
  Entries,
  Group,
  namedOptions,
  OptionalField,
  optionalCount,
  optionalText,
  Pairs,
  ReasonField,
  SelectField,
} from "./form";
import { readTariff, TariffFields } from "./tariff";

type Model = Api["ModelConfig"];
type EditorProps = CatalogProps & { stored?: Model };

const sizeOf = ({ dimensions, max_output_tokens }: Model) =>
  dimensions ? `Embeddings, ${formatCount(dimensions)} dimensions` : `Text, ${formatCount(max_output_tokens ?? 0)} out`;

export function Models({ catalog }: CatalogProps) {
  const rateColumn = (header: string, rate: "input" | "output"): Column<Api["CatalogModel"]> => {
    const decimals = decimalsOf(catalog.models.map(({ settings }) => settings.price?.[rate] ?? "0"));
    return {
      header,
      width: 104,
      numeric: true,
      cell: ({ settings }) => <Money amount={settings.price?.[rate]} decimals={decimals} />,
    };
  };
  const columns: Column<Api["CatalogModel"]>[] = [
    { header: "Model", cell: ({ settings }) => <TwoLines below={sizeOf(settings)}>{settings.name}</TwoLines> },
    {
      header: "Route",
      cell: ({ settings: { provider, upstream_model, fallbacks = [] } }) => (
        <TwoLines below={upstream_model}>
          {[provider, ...fallbacks.map((next) => next.provider)].join(", then ")}
        </TwoLines>
      ),
    },
    rateColumn("Input", "input"),
    rateColumn("Output", "output"),
    {
      header: "Newest price",
      cell: ({ prices: [newest] }) =>
        newest ? (
          <TwoLines below={<Instant at={newest.effective_at} zone="UTC" />}>
            Version {newest.version}
            {Date.parse(newest.effective_at) > Date.now() && ", not yet in effect"}
          </TwoLines>
        ) : (
          <Badge tone="attention">No price</Badge>
        ),
    },
    actionsColumn(152, ({ settings, prices }) => (
      <>
        <ModelEditor catalog={catalog} stored={settings} />
        {prices.length === 0 && (
          <DeleteButton
            needs="configure"
            noun="model"
            name={settings.name}
            consequence="It never had a price, so no call has used it."
            onDelete={() => control.DELETE("/api/models/{name}", { params: { path: { name: settings.name } } })}
          />
        )}
      </>
    )),
  ];
  return (
    <>
      <Lead action={<ModelEditor catalog={catalog} />}>
        What tenants ask for by name. Prices are per million tokens.
      </Lead>
      <Table
        label="Models"
        columns={columns}
        rows={catalog.models}
        rowKey={({ settings }) => settings.name}
        empty={
          <Empty icon={Boxes} title="No models yet">
            A model names a provider and a price.
          </Empty>
        }
      />
    </>
  );
}

function ModelEditor({ catalog, stored }: EditorProps) {
  const save = (values: Values) => {
    const route = (prefix: string) => ({
      provider: values.text(`${prefix}.provider`),
      upstream_model: optionalText(values, `${prefix}.upstream_model`),
    });
    const day = optionalText(values, "effective_on");
    if (day && !/^\d{4}-\d\d-\d\d$/.test(day)) throw new Error(`“${day}” is not a date of the form YYYY-MM-DD.`);
    const model = {
      ...stored,
      ...route("route"),
      name: stored?.name ?? values.text("name"),
      fallbacks: values.all("fallbacks").map(route),
      max_output_tokens: optionalCount(values, "max_output_tokens"),
      dimensions: optionalCount(values, "dimensions"),
      price: readTariff(values, "price"),
      cost: readTariff(values, "cost"),
      effective_at: day && `${day}T00:00:00Z`,
    };
    return applyConfig({ model: [model] }, values, !stored, "Model");
  };
  return (
    <FormButton {...editorWords("model", stored?.name)} needs="configure" onSubmit={save}>
      <ModelFields catalog={catalog} stored={stored} />
    </FormButton>
  );
}

function ModelFields({ catalog, stored }: EditorProps) {
  const { currency } = useMe();
  const [embeds, setEmbeds] = useState(Boolean(stored?.dimensions));
  const providers = namedOptions(catalog.providers.map(({ settings }) => settings.name));
  const routeFields = (prefix: string, route: Api["Fallback"] | undefined) => (
    <Pairs>
      <SelectField label="Provider" name={`${prefix}.provider`} options={providers} initial={route?.provider} />
      <OptionalField
        label="Its name there"
        name={`${prefix}.upstream_model`}
        stored={route?.upstream_model}
        placeholder="The same"
      />
    </Pairs>
  );
  return (
    <>
      {providers.length === 0 && <Notice tone="attention">A model needs a provider. Add one first.</Notice>}
      {!stored && <TextField label="Name" name="name" />}
      <Pairs>
        {!stored && (
          <SelectField
            label="Kind"
            name="kind"
            blank="Text"
            options={[{ value: "embeddings", label: "Embeddings" }]}
            onChange={(kind) => setEmbeds(Boolean(kind))}
          />
        )}
        {embeds ? (
          <TextField key="embeddings" label="Dimensions" name="dimensions" defaultValue={stored?.dimensions ?? ""} />
        ) : (
          <TextField
            label="Most output tokens"
            name="max_output_tokens"
            defaultValue={stored?.max_output_tokens ?? ""}
          />
        )}
      </Pairs>
      <Group
        title="Route"
        help={stored ? "A changed route waits for security’s approval, and so does the rest of the edit." : undefined}
      >
        {routeFields("route", stored)}
        <Entries name="fallbacks" noun="fallback" stored={stored?.fallbacks}>
          {routeFields}
        </Entries>
      </Group>
      <Group title="Price" help={`What tenants are charged, in ${currency} per million tokens. Calls need a price.`}>
        <TariffFields name="price" stored={stored?.price} />
      </Group>
      <Group title="Cost" help="What the provider charges you. Zero if all are blank.">
        <TariffFields name="cost" stored={stored?.cost} />
      </Group>
      <OptionalField
        label="New rates apply from"
        name="effective_on"
        placeholder="Now"
        help="A date as YYYY-MM-DD, from 00:00 UTC. New rates add a price version; past charges never change."
      />
      <ReasonField />
    </>
  );
}
