import { keepPreviousData } from "@tanstack/react-query";
import { History } from "lucide-react";
import { api } from "~/api/control";
import { Empty, Loaded } from "~/components/states";
import { Pager } from "~/components/table";
import { useCursor } from "~/components/use-filters";
import { AuditTable } from "../audit/entries";
import type { TabProps } from "./tenant";

export function Timeline({ tenant: { slug } }: TabProps) {
  const { after, pager } = useCursor(slug);
  const timeline = api.useQuery(
    "get",
    "/api/tenants/{slug}/timeline",
    { params: { path: { slug }, query: { after } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Loaded query={timeline}>
      {({ items, next }) => (
        <>
          <AuditTable
            entries={items}
            empty={
              <Empty icon={History} title="Nothing yet">
                Changes to this tenant appear here.
              </Empty>
            }
          />
          <Pager {...pager(next)} />
        </>
      )}
    </Loaded>
  );
}
