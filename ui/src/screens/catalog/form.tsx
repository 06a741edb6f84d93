import { Plus } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "~/components/button";
import type { Values } from "~/components/dialogs";
import { Choices, Field, type Option, Select, TextField } from "~/components/fields";
import "./form.css";

/** What a field holds, or nothing if it was left blank. */
export const optionalText = (values: Values, name: string) => values.text(name).trim() || undefined;

/** A typing slip must not read as blank, which would lift a limit. */
export function optionalCount(values: Values, name: string) {
  const text = optionalText(values, name);
  if (text && !/^\d+$/.test(text)) throw new Error(`“${text}” is not a whole number. Use digits only.`);
  return text ? Number(text) : undefined;
}

export const namedOptions = (names: string[]) => names.map((name) => ({ value: name, label: name }));

type OptionalProps = ComponentProps<typeof TextField> & { stored?: string | number | null };

export function OptionalField({ stored, ...field }: OptionalProps) {
  return <TextField required={false} defaultValue={stored ?? ""} {...field} />;
}

export function ReasonField() {
  return <OptionalField label="Reason" name="reason" placeholder="Optional, for the audit trail" />;
}

export function Group({ title, help, children }: { title: string; help?: string; children: ReactNode }) {
  return (
    <section className="field-group" aria-label={title}>
      <header>
        <h3>{title}</h3>
        {help && <p className="small dim">{help}</p>}
      </header>
      {children}
    </section>
  );
}

export function Pairs({ children }: { children: ReactNode }) {
  return <div className="field-pairs">{children}</div>;
}

type SelectFieldProps<Value extends string> = {
  label: string;
  name: string;
  options: Option<Value>[];
  initial?: Value | null;
  /** The label of the blank choice. Without one, the first option is chosen at first. */
  blank?: string;
  help?: string;
  onChange?: (value: Value | undefined) => void;
};

export function SelectField<Value extends string>(props: SelectFieldProps<Value>) {
  const { label, name, options, initial, blank, help, onChange } = props;
  const [chosen, setChosen] = useState(initial ?? undefined);
  const value = chosen ?? (blank ? undefined : options[0]?.value);
  const choose = (next: Value | undefined) => {
    setChosen(next);
    onChange?.(next);
  };
  return (
    <Field label={label} help={help}>
      <Select label={label} value={value} options={options} any={blank} onChange={choose} />
      <input type="hidden" name={name} value={value ?? ""} />
    </Field>
  );
}

type AllowListProps = { label: string; name: string; stored?: string[] | null; known?: string[] };

/** Everything, or a list, which may be empty. The list is ticked off from `known` if given, and otherwise typed. */
export function AllowList({ label, name, stored, known }: AllowListProps) {
  const [listed, setListed] = useState(Boolean(stored));
  return (
    <>
      <SelectField
        label={label}
        name={`${name}.listed`}
        blank="All"
        options={[{ value: "listed", label: "Only those listed" }]}
        initial={stored && "listed"}
        onChange={(value) => setListed(Boolean(value))}
      />
      {listed &&
        (known ? (
          <Choices
            multiple
            label={`Listed ${label.toLowerCase()}`}
            name={name}
            options={namedOptions([...new Set([...known, ...(stored ?? [])])])}
            initial={stored ?? []}
          />
        ) : (
          <OptionalField
            multiline
            label={`Listed ${label.toLowerCase()}`}
            name={name}
            stored={stored?.join("\n")}
            placeholder="One on each line"
          />
        ))}
    </>
  );
}

export function readAllowList(values: Values, name: string) {
  if (!values.text(`${name}.listed`)) return undefined;
  const lines = values.all(name).flatMap((text) => text.split("\n"));
  return lines.map((line) => line.trim()).filter(Boolean);
}

type EntriesProps<Entry> = {
  name: string;
  noun: string;
  stored?: Entry[];
  children: (prefix: string, entry: Entry | undefined) => ReactNode;
};

/** A list that grows and shrinks. The form's `all(name)` gives the prefix of each entry's fields, in order. */
export function Entries<Entry>({ name, noun, stored = [], children }: EntriesProps<Entry>) {
  const [slots, setSlots] = useState(() => stored.map((entry: Entry | undefined) => ({ entry, removed: false })));
  const remove = (index: number) =>
    setSlots(slots.map((slot, at) => (at === index ? { ...slot, removed: true } : slot)));
  const shown = slots.map((slot, index) => ({ ...slot, index, prefix: `${name}.${index}` }));
  return (
    <>
      {shown
        .filter((slot) => !slot.removed)
        .map(({ entry, index, prefix }) => (
          <div key={prefix} className="field-entry">
            <input type="hidden" name={name} value={prefix} />
            {children(prefix, entry)}
            <div className="row row-actions">
              <Button small onClick={() => remove(index)}>
                Remove {noun}
              </Button>
            </div>
          </div>
        ))}
      <div>
        <Button small icon={Plus} onClick={() => setSlots([...slots, { entry: undefined, removed: false }])}>
          Add {noun}
        </Button>
      </div>
    </>
  );
}
