import { useNavigate, useSearch } from "@tanstack/react-router";
import { useState } from "react";

/** A screen's filters and tabs. They live in the route, so Back and links bring them along. */
export function useFilters<Filters extends object>() {
  const search = useSearch({ strict: false });
  const filters = search as Filters;
  const navigate = useNavigate();
  const replace = (next: object) => void navigate({ to: ".", search: next, replace: true });
  return {
    filters,
    setFilters: (changes: Partial<Filters>) => replace({ ...filters, ...changes }),
    clearFilters: () => replace({}),
    filtered: Object.values(filters).some((value) => value !== undefined),
  };
}

/** Pages through a list by cursor, from the start again whenever `filters` change. Spread `pager(next)` on a Pager. */
export function useCursor(filters: unknown) {
  const key = JSON.stringify(filters);
  const [trail, setTrail] = useState({ key, cursors: [] as string[] });
  const cursors = trail.key === key ? trail.cursors : [];
  return {
    after: cursors.at(-1),
    pager: (next: string | null | undefined) => ({
      onPrevious: cursors.length > 0 && (() => setTrail({ key, cursors: cursors.slice(0, -1) })),
      onNext: next ? () => setTrail({ key, cursors: [...cursors, next] }) : undefined,
      children: `Page ${cursors.length + 1}`,
    }),
  };
}
