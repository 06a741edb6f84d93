import { Combobox } from "@base-ui/react/combobox";
import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ChevronDown } from "lucide-react";
import { useMemo, useState } from "react";
import { api } from "~/api/control";
import { problemOf } from "~/api/problem";
import { Absent } from "./values";

const MATCHES_MAX = 50;

type Choice = { slug: string; name: string };

type Props = {
  /** A tenant's slug. */
  value: string | undefined;
  onChange: (slug: string | undefined) => void;
  placeholder?: string;
  required?: boolean;
};

/** Searches on the server, so it works for any number of tenants. Emptying it chooses none. */
export function TenantPicker({ value, onChange, placeholder = "Choose a tenant", required }: Props) {
  const [open, setOpen] = useState(false);
  const [typed, setTyped] = useState("");
  const matches = api.useQuery(
    "get",
    "/api/tenants",
    { params: { query: { q: typed || undefined, sort: "name", limit: MATCHES_MAX } } },
    { enabled: open, placeholderData: keepPreviousData },
  );
  const name = useTenant(value).data?.name;
  const chosen = useMemo(() => (value ? { slug: value, name: name ?? value } : null), [value, name]);
  return (
    <Combobox.Root<Choice>
      items={matches.data?.items ?? []}
      filter={null}
      autoHighlight
      required={required}
      value={chosen}
      onValueChange={(choice) => onChange(choice?.slug)}
      onOpenChange={setOpen}
      onInputValueChange={(text, { reason }) => setTyped(reason === "input-change" ? text : "")}
      itemToStringLabel={(choice) => choice.name}
      itemToStringValue={(choice) => choice.slug}
      isItemEqualToValue={(one, other) => one.slug === other.slug}
    >
      <span className="adorned picker">
        <Combobox.Input className="input" aria-label="Tenant" placeholder={placeholder} spellCheck={false} />
        <ChevronDown />
      </span>
      <Combobox.Portal>
        <Combobox.Positioner sideOffset={4} align="start">
          <Combobox.Popup className="options floating">
            <Combobox.Empty>
              <p className="option dim">
                {matches.error ? problemOf(matches.error).message : matches.data ? "No tenant matches" : "Searching…"}
              </p>
            </Combobox.Empty>
            <Combobox.List>
              {(choice: Choice) => (
                <Combobox.Item key={choice.slug} value={choice} className="option">
                  <span className="truncate">{choice.name}</span>
                </Combobox.Item>
              )}
            </Combobox.List>
          </Combobox.Popup>
        </Combobox.Positioner>
      </Combobox.Portal>
    </Combobox.Root>
  );
}

export function useTenant(slug: string | undefined) {
  return api.useQuery("get", "/api/tenants/{slug}", { params: { path: { slug: slug ?? "" } } }, { enabled: !!slug });
}

export function TenantLink({ slug, name }: { slug: string | null; name?: string }) {
  if (!slug) return <Absent />;
  return (
    <Link className="link" to="/tenants/$slug" params={{ slug }} title={name ?? slug}>
      {name ?? slug}
    </Link>
  );
}
