import { keepPreviousData } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { useState } from "react";
import { api, type QueryOf } from "~/api/control";
import { optionsOf } from "~/components/badge";
import { Button } from "~/components/button";
import { Select } from "~/components/fields";
import { Page } from "~/components/page";
import { Empty, Loaded, NoMatches } from "~/components/states";
import { Pager } from "~/components/table";
import { TenantPicker } from "~/components/tenant-picker";
import { useCursor, useFilters } from "~/components/use-filters";
import { localZone } from "~/format/time";
import { AuditTable, OUTCOMES, TOPICS } from "./entries";

export type AuditFilters = QueryOf<"/api/audit">;

export function AuditScreen() {
  const { filters, setFilters, clearFilters, filtered } = useFilters<AuditFilters>();
  const { after, pager } = useCursor(filters);
  const [zone, setZone] = useState<string | undefined>(localZone);
  const trail = api.useQuery(
    "get",
    "/api/audit",
    { params: { query: { ...filters, after } } },
    { placeholderData: keepPreviousData },
  );
  const staff = api.useQuery("get", "/api/staff").data ?? [];
  return (
    <Page
      title="Audit"
      summary="Every change, sign-in, refusal and read of tenant content, newest first."
      footer={<Pager {...pager(trail.data?.next)} />}
    >
      <div className="row" style={{ flexWrap: "wrap" }}>
        <TenantPicker placeholder="All tenants" value={filters.tenant} onChange={(tenant) => setFilters({ tenant })} />
        <Select
          label="Actor"
          any="Anyone"
          value={filters.actor}
          options={staff.map(({ id, name }) => ({ value: id, label: name }))}
          onChange={(actor) => setFilters({ actor })}
        />
        <Select
          label="Topic"
          any="All topics"
          value={filters.topic}
          options={optionsOf(TOPICS)}
          onChange={(topic) => setFilters({ topic })}
        />
        <Select
          label="Outcome"
          any="Any outcome"
          value={filters.outcome}
          options={optionsOf(OUTCOMES)}
          onChange={(outcome) => setFilters({ outcome })}
        />
        {filtered && (
          <Button variant="quiet" onClick={clearFilters}>
            {filters.id ? "Showing one item’s entries: show all" : "Clear"}
          </Button>
        )}
        <span className="push" />
        <Select
          label="Time zone"
          value={zone}
          options={[...new Set([localZone, "UTC"])].map((value) => ({ value, label: value }))}
          onChange={setZone}
        />
      </div>
      <Loaded query={trail} height={400}>
        {({ items }) => (
          <AuditTable
            entries={items}
            zone={zone}
            empty={
              filtered ? (
                <NoMatches onClear={clearFilters} />
              ) : (
                <Empty icon={ScrollText} title="Nothing yet">
                  Entries appear here as people work.
                </Empty>
              )
            }
          />
        )}
      </Loaded>
    </Page>
  );
}
