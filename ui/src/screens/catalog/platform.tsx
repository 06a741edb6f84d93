import { TextField } from "~/components/fields";
import { Fact, Facts, Section } from "~/components/page";
import { applyConfig, editorWords, FormButton } from "./actions";
import type { CatalogProps } from "./catalog";
import { optionalCount, optionalText, Pairs, ReasonField } from "./form";
import { LimitsFacts, LimitsFields, readLimits } from "./limits";

export function Platform({ catalog: { platform } }: CatalogProps) {
  const edit = (
    <FormButton
      {...editorWords("settings", "the platform’s settings")}
      needs="configure"
      onSubmit={(values) => {
        const edited = {
          currency: optionalText(values, "currency"),
          increase_percent_max: optionalCount(values, "ceiling"),
          limits: readLimits(values),
        };
        return applyConfig({ platform: edited }, values, false, "Settings");
      }}
    >
      <Pairs>
        <TextField
          label="Currency"
          name="currency"
          defaultValue={platform.currency ?? ""}
          help="Fixed once anything is charged."
        />
        <TextField
          label="Increase ceiling (%)"
          name="ceiling"
          defaultValue={platform.increase_percent_max ?? ""}
          help="The most that temporary increases may add to a limit."
        />
      </Pairs>
      <LimitsFields stored={platform.limits} help="For all tenants together. Budgets run in UTC." />
      <ReasonField />
    </FormButton>
  );
  return (
    <Section boxed title="Settings for all tenants together" aside={edit}>
      <Facts>
        <Fact label="Currency">{platform.currency}</Fact>
        <Fact label="Increase ceiling">{platform.increase_percent_max}% of a limit</Fact>
        <LimitsFacts limits={platform.limits} none="None" />
      </Facts>
    </Section>
  );
}
