import type { Api } from "~/api/control";
import { useMe } from "~/api/me";
import type { Values } from "~/components/dialogs";
import { Fact } from "~/components/page";
import { Money } from "~/components/values";
import { decimalsOf } from "~/format/money";
import { formatCount } from "~/format/number";
import { LIMITS } from "../tenant/looks";
import { Group, OptionalField, optionalCount, optionalText, Pairs } from "./form";

type Limits = Api["Limits"];

/** Those that can be set: the other two follow from a plan's grace and a provider's slots. */
export const isSettable = (kind: string): kind is keyof Limits => kind !== "grace_budget" && kind !== "long_slots";

const KINDS = Object.keys(LIMITS).filter(isSettable);

type FieldsProps = { stored?: Limits | null; inherited?: Limits; help: string };

/** The limits of the platform, a plan, a tenant, a project or a user. */
export function LimitsFields({ stored, inherited, help }: FieldsProps) {
  const { currency } = useMe();
  return (
    <Group title="Limits" help={`${help} Zero allows nothing.`}>
      <Pairs>
        {KINDS.map((kind) => (
          <OptionalField
            key={kind}
            name={`limits.${kind}`}
            label={LIMITS[kind].money ? `${LIMITS[kind].label} (${currency})` : LIMITS[kind].label}
            stored={stored?.[kind]}
            placeholder={inherited?.[kind] == null ? "No limit" : `${inherited[kind]}, from the plan`}
          />
        ))}
      </Pairs>
    </Group>
  );
}

export function readLimits(values: Values): Limits {
  const read = (kind: keyof Limits) => (LIMITS[kind].money ? optionalText : optionalCount)(values, `limits.${kind}`);
  return Object.fromEntries(KINDS.map((kind) => [kind, read(kind)]));
}

export function LimitValue({ kind, value }: { kind: Api["LimitKind"]; value: string | number }) {
  if (!LIMITS[kind].money) return <span className="figure">{formatCount(Number(value))}</span>;
  return <Money amount={`${value}`} decimals={decimalsOf([`${value}`])} />;
}

const entriesOf = (limits: Limits | null | undefined) =>
  KINDS.flatMap((kind) => (limits?.[kind] == null ? [] : [{ kind, value: limits[kind] }]));

/** On one line, for a table. */
export function LimitsSummary({ limits }: { limits?: Limits }) {
  const entries = entriesOf(limits);
  if (entries.length === 0) return <span className="dim">None</span>;
  return (
    <span className="truncate" title={entries.map(({ kind, value }) => `${LIMITS[kind].label}: ${value}`).join("\n")}>
      {entries.map(({ kind, value }, index) => (
        <span key={kind}>
          {index > 0 && ", "}
          <LimitValue kind={kind} value={value} /> <span className="dim">{LIMITS[kind].label.toLowerCase()}</span>
        </span>
      ))}
    </span>
  );
}

export function LimitsFacts({ limits, none }: { limits?: Limits | null; none: string }) {
  const entries = entriesOf(limits);
  if (entries.length === 0) return <Fact label="Limits">{none}</Fact>;
  return entries.map(({ kind, value }) => (
    <Fact key={kind} label={LIMITS[kind].label}>
      <LimitValue kind={kind} value={value} />
    </Fact>
  ));
}
