import { Server } from "lucide-react";
import { useState } from "react";
import { type Api, control } from "~/api/control";
import { optionsOf } from "~/components/badge";
import type { Values } from "~/components/dialogs";
import { Choices, TextField } from "~/components/fields";
import { Empty } from "~/components/states";
import { type Column, Table, TwoLines } from "~/components/table";
import { Absent } from "~/components/values";
import { actionsColumn, applyConfig, DeleteButton, editorWords, FormButton, Lead } from "./actions";
import type { CatalogProps } from "./catalog";
import { OptionalField, optionalCount, optionalText, Pairs, ReasonField, SelectField } from "./form";

type Provider = Api["CatalogProvider"];

const KINDS: Record<Api["ProviderKind"], { label: string }> = {
  openai: { label: "OpenAI or compatible" },
  azure: { label: "Azure OpenAI" },
  anthropic: { label: "Anthropic" },
};

const DIALECTS: Record<Api["Dialect"], { label: string }> = {
  openai: { label: "The vendor’s own" },
  compatible: { label: "vLLM, Ollama, llama.cpp" },
};

const COLUMNS: Column<Provider>[] = [
  {
    header: "Provider",
    cell: ({ settings }) => <TwoLines below={KINDS[settings.kind].label}>{settings.name}</TwoLines>,
  },
  { header: "Base URL", cell: ({ settings }) => <span className="mono truncate">{settings.base_url}</span> },
  { header: "Region", width: 120, optional: true, cell: ({ settings }) => settings.region ?? <Absent /> },
  { header: "API key", width: 96, cell: ({ has_api_key }) => (has_api_key ? "Stored" : <Absent />) },
  { header: "Calls at once", width: 128, numeric: true, cell: ({ settings }) => settings.max_concurrency },
  actionsColumn(152, (provider) => (
    <>
      <ProviderEditor stored={provider} />
      <DeleteButton
        needs="configure"
        noun="provider"
        name={provider.settings.name}
        consequence="Its stored key goes too. A provider that a model uses cannot be deleted."
        onDelete={() => control.DELETE("/api/providers/{name}", { params: { path: { name: provider.settings.name } } })}
      />
    </>
  )),
];

export function Providers({ catalog }: CatalogProps) {
  return (
    <>
      <Lead action={<ProviderEditor />}>The gateway calls these addresses and no others.</Lead>
      <Table
        label="Provider accounts"
        columns={COLUMNS}
        rows={catalog.providers}
        rowKey={({ settings }) => settings.name}
        empty={
          <Empty icon={Server} title="No providers yet">
            Add one, then a model that it serves.
          </Empty>
        }
      />
    </>
  );
}

function ProviderEditor({ stored }: { stored?: Provider }) {
  const save = (values: Values) => {
    const provider = {
      ...stored?.settings,
      name: stored?.settings.name ?? values.text("name"),
      kind: values.text("kind") as Api["ProviderKind"],
      base_url: values.text("base_url"),
      dialect: optionalText(values, "dialect") as Api["Dialect"] | undefined,
      api_version: optionalText(values, "api_version"),
      api_key: optionalText(values, "api_key") ?? (values.text("remove_key") ? "" : undefined),
      region: optionalText(values, "region"),
      max_concurrency: optionalCount(values, "max_concurrency"),
      timeout_seconds: optionalCount(values, "timeout_seconds"),
    };
    return applyConfig({ provider: [provider] }, values, !stored, "Provider");
  };
  return (
    <FormButton {...editorWords("provider", stored?.settings.name)} needs="configure" onSubmit={save}>
      <ProviderFields stored={stored} />
    </FormButton>
  );
}

function ProviderFields({ stored }: { stored?: Provider }) {
  const settings = stored?.settings;
  const [kind, setKind] = useState<Api["ProviderKind"] | undefined>(settings?.kind ?? "openai");
  return (
    <>
      {!stored && <TextField label="Name" name="name" />}
      <Pairs>
        <SelectField label="Kind" name="kind" options={optionsOf(KINDS)} initial={kind} onChange={setKind} />
        {kind !== "azure" && (
          <SelectField
            label="Dialect"
            name="dialect"
            blank="By the address"
            options={optionsOf(DIALECTS)}
            initial={settings?.dialect}
          />
        )}
        {kind === "azure" && <OptionalField label="API version" name="api_version" stored={settings?.api_version} />}
      </Pairs>
      <TextField
        label="Base URL"
        name="base_url"
        defaultValue={settings?.base_url}
        help={stored && "Tenants’ prompts go here, so a new address waits for security’s approval."}
      />
      <OptionalField
        label="API key"
        name="api_key"
        type="password"
        placeholder={stored?.has_api_key ? "Blank keeps the stored key" : "None"}
        help="Stored encrypted, and never shown again."
      />
      {stored?.has_api_key && (
        <Choices
          multiple
          label="Stored key"
          name="remove_key"
          options={[{ value: "yes", label: "Remove it" }]}
          initial={[]}
        />
      )}
      <Pairs>
        <OptionalField label="Region" name="region" stored={settings?.region} placeholder="None" />
        <OptionalField
          label="Calls at once"
          name="max_concurrency"
          stored={settings?.max_concurrency}
          placeholder="64"
        />
        <OptionalField
          label="Longest silence (seconds)"
          name="timeout_seconds"
          stored={settings?.timeout_seconds}
          placeholder="600"
        />
      </Pairs>
      <ReasonField />
    </>
  );
}
