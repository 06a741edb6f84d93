import { Tabs as BaseTabs } from "@base-ui/react/tabs";
import type { ReactNode } from "react";
import type { Option } from "./fields";
import "./tabs.css";

type Props<Value extends string> = {
  value: Value;
  options: Option<Value>[];
  onChange: (value: Value) => void;
  /** The content of the chosen tab. */
  children: ReactNode;
};

export function Tabs<Value extends string>({ value, options, onChange, children }: Props<Value>) {
  return (
    <BaseTabs.Root className="stack" value={value} onValueChange={onChange}>
      <BaseTabs.List className="tabs">
        {options.map((option) => (
          <BaseTabs.Tab key={option.value} value={option.value}>
            {option.label}
          </BaseTabs.Tab>
        ))}
      </BaseTabs.List>
      <BaseTabs.Panel key={value} className="stack" value={value} tabIndex={-1}>
        {children}
      </BaseTabs.Panel>
    </BaseTabs.Root>
  );
}
