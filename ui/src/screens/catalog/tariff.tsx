import type { Api } from "~/api/control";
import type { Values } from "~/components/dialogs";
import { Entries, OptionalField, optionalCount, optionalText, Pairs } from "./form";

type Tariff = Api["Tariff"];

const RATES = [
  { rate: "input", label: "Input", blank: undefined },
  { rate: "output", label: "Output", blank: undefined },
  { rate: "cached_input", label: "Cached input", blank: "As input" },
  { rate: "reasoning", label: "Reasoning", blank: "As output" },
  { rate: "cache_write", label: "Cache write", blank: "As input" },
  { rate: "cache_write_long", label: "Long cache write", blank: "As cache write" },
] as const;

type Props = { name: "price" | "cost"; stored?: Tariff | null };

export function TariffFields({ name, stored }: Props) {
  const rates = (prefix: string, tariff: Tariff | null | undefined) =>
    RATES.map(({ rate, label, blank }) => (
      <OptionalField
        key={rate}
        label={`${label} ${name}`}
        name={`${prefix}.${rate}`}
        stored={tariff?.[rate]}
        placeholder={blank}
      />
    ));
  return (
    <>
      <Pairs>{rates(name, stored)}</Pairs>
      <Entries name={`${name}.variants`} noun={`${name} variant`} stored={stored?.variants}>
        {(prefix, variant) => (
          <Pairs>
            <OptionalField
              label="For the service tier"
              name={`${prefix}.service_tier`}
              stored={variant?.service_tier}
              placeholder="Any"
            />
            <OptionalField
              label="Above input tokens"
              name={`${prefix}.above_input_tokens`}
              stored={variant?.above_input_tokens}
              placeholder="Any length"
            />
            {rates(prefix, variant)}
          </Pairs>
        )}
      </Entries>
    </>
  );
}

/** Nothing, if every field was left blank. */
export function readTariff(values: Values, prefix: string): Tariff | undefined {
  const variants = values.all(`${prefix}.variants`).flatMap((variant) => readTariff(values, variant) ?? []);
  const fields = {
    ...Object.fromEntries(RATES.map(({ rate }) => [rate, optionalText(values, `${prefix}.${rate}`)])),
    service_tier: optionalText(values, `${prefix}.service_tier`),
    above_input_tokens: optionalCount(values, `${prefix}.above_input_tokens`),
  };
  if (variants.length === 0 && Object.values(fields).every((value) => value === undefined)) return undefined;
  const input = optionalText(values, `${prefix}.input`);
  if (!input) throw new Error(`The ${prefix.split(".")[0]} needs an input rate, and so does each of its variants.`);
  return { ...fields, input, variants };
}
