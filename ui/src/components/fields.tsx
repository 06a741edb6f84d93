import { Field as BaseField } from "@base-ui/react/field";
import { ChevronDown, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import "./fields.css";

const TYPING_PAUSE_MS = 200;

type FieldProps = { label: string; help?: ReactNode; children: ReactNode };

export function Field({ label, help, children }: FieldProps) {
  return (
    <BaseField.Root className="field">
      <BaseField.Label className="field-label">{label}</BaseField.Label>
      {children}
      {help && <BaseField.Description className="small dim">{help}</BaseField.Description>}
      <BaseField.Error className="small toned" data-tone="failed" match="valueMissing">
        Fill this in.
      </BaseField.Error>
    </BaseField.Root>
  );
}

type TextFieldProps = Omit<FieldProps, "children"> &
  ComponentProps<typeof BaseField.Control> & { name: string; multiline?: boolean };

/** Required unless told otherwise. Its form reads it by `name`. */
export function TextField({ label, help, multiline, ...control }: TextFieldProps) {
  return (
    <Field label={label} help={help}>
      <BaseField.Control
        className="input"
        required
        autoComplete="off"
        spellCheck={Boolean(multiline)}
        render={multiline ? <textarea rows={3} /> : undefined}
        {...control}
      />
    </Field>
  );
}

export type Option<Value extends string> = { value: Value; label: string; help?: string; disabled?: boolean };

type ChoicesProps = { label: string; name: string; options: Option<string>[]; initial: string[]; multiple?: boolean };

/** Radio buttons, or checkboxes when `multiple`. */
export function Choices({ label, name, options, initial, multiple }: ChoicesProps) {
  return (
    <fieldset className="field">
      <legend className="field-label">{label}</legend>
      <div className="choices" data-inline={options.some((option) => option.help) ? undefined : true}>
        {options.map((option) => (
          <label key={option.value}>
            <input
              type={multiple ? "checkbox" : "radio"}
              name={name}
              value={option.value}
              disabled={option.disabled}
              defaultChecked={initial.includes(option.value)}
            />
            <span className="bright">{option.label}</span>
            {option.help && <span className="small dim">{option.help}</span>}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

type SelectProps<Value extends string> = {
  label: string;
  value: Value | undefined;
  options: Option<Value>[];
  /** The label of the choice that filters nothing out. */
  any?: string;
  onChange: (value: Value | undefined) => void;
};

export function Select<Value extends string>({ label, value, options, any, onChange }: SelectProps<Value>) {
  return (
    <span className="adorned select">
      <select
        className="input"
        aria-label={label}
        value={value ?? ""}
        onChange={(event) => onChange(options.find((option) => option.value === event.target.value)?.value)}
      >
        {any && <option value="">{any}</option>}
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}

type SearchBoxProps = { label: string; value: string | undefined; onChange: (value: string | undefined) => void };

/** A page's text filter. It reports once typing pauses, and `/` focuses it. */
export function SearchBox({ label, value = "", onChange }: SearchBoxProps) {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState(value);
  const report = useEffectEvent((typed: string) => typed !== value && onChange(typed || undefined));
  useEffect(() => {
    if (document.activeElement !== input.current) setText(value);
  }, [value]);
  useEffect(() => {
    const timer = setTimeout(() => report(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  useEffect(() => {
    const focus = (event: KeyboardEvent) => {
      if (event.key !== "/" || (event.target as Element).closest("input, textarea, [role=dialog]")) return;
      event.preventDefault();
      input.current?.focus();
    };
    document.addEventListener("keydown", focus);
    return () => document.removeEventListener("keydown", focus);
  }, []);
  return (
    <span className="adorned search">
      <Search />
      <input
        ref={input}
        className="input"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <kbd>/</kbd>
    </span>
  );
}
