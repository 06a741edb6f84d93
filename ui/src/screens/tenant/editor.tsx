import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import type { Api } from "~/api/control";
import { optionsOf } from "~/components/badge";
import type { Values } from "~/components/dialogs";
import { TextField } from "~/components/fields";
import { applyConfig, editorWords, FormButton, useCatalog } from "../catalog/actions";
import {
  AllowList,
  namedOptions,
  OptionalField,
  optionalText,
  Pairs,
  ReasonField,
  readAllowList,
  SelectField,
} from "../catalog/form";
import { LimitsFields, readLimits } from "../catalog/limits";
import { TIERS } from "./looks";

type Props = { stored?: Api["TenantConfig"] };

/** Creates a tenant and opens it, or edits the `stored` one. */
export function TenantEditor({ stored }: Props) {
  const navigate = useNavigate();
  const save = async (values: Values) => {
    const tenant = {
      ...(stored ?? { slug: values.text("slug").trim(), tier: values.text("tier") as Api["Tier"] }),
      name: values.text("name"),
      plan: optionalText(values, "plan"),
      time_zone: optionalText(values, "time_zone"),
      region: optionalText(values, "region"),
      allowed_providers: readAllowList(values, "providers"),
      limits: readLimits(values),
    };
    await applyConfig({ tenant: [tenant] }, values, !stored, "Tenant");
    if (!stored) return () => navigate({ to: "/tenants/$slug", params: { slug: tenant.slug } });
  };
  return (
    <FormButton {...editorWords("tenant", stored?.name)} needs="configure" onSubmit={save}>
      <TenantFields stored={stored} />
    </FormButton>
  );
}

function TenantFields({ stored }: Props) {
  const { plans = [], providers = [] } = useCatalog().data ?? {};
  const [plan, setPlan] = useState(stored?.plan);
  return (
    <>
      <TextField label="Name" name="name" defaultValue={stored?.name} />
      <Pairs>
        {!stored && (
          <>
            <TextField label="Slug" name="slug" help="Lower-case letters, digits and hyphens. It never changes." />
            <SelectField
              label="Isolation tier"
              name="tier"
              options={optionsOf(TIERS)}
              help="Only a migration changes it later."
            />
          </>
        )}
        <SelectField
          label="Plan"
          name="plan"
          blank="None"
          options={namedOptions(plans.map(({ settings }) => settings.name))}
          initial={stored?.plan}
          onChange={setPlan}
        />
        <OptionalField label="Time zone" name="time_zone" stored={stored?.time_zone} placeholder="UTC" />
      </Pairs>
      <OptionalField
        label="Region"
        name="region"
        stored={stored?.region}
        placeholder="Any"
        help="Only providers in this region serve the tenant."
      />
      <AllowList
        label="Providers"
        name="providers"
        stored={stored?.allowed_providers}
        known={providers.map(({ settings }) => settings.name)}
      />
      <LimitsFields
        stored={stored?.limits}
        inherited={plans.find(({ settings }) => settings.name === plan)?.settings.limits}
        help="Blank takes the plan’s."
      />
      <ReasonField />
    </>
  );
}
