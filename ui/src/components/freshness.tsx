import { useQueryClient } from "@tanstack/react-query";
import { CloudOff, RefreshCw } from "lucide-react";
import { useState } from "react";
import { polled } from "~/api/control";
import { isOutage, problemOf } from "~/api/problem";
import { formatAge, formatDuration } from "~/format/time";
import { Button } from "./button";
import { Notice } from "./states";
import { useNow } from "./use-now";

const SPINNER_MIN_MS = 400;

/** The age of the oldest data on screen, and the outage that keeps it from refreshing. */
function useFreshness() {
  const now = useNow();
  const states = useQueryClient()
    .getQueryCache()
    .findAll(polled)
    .map((query) => query.state);
  const updates = states.map((state) => state.dataUpdatedAt).filter(Boolean);
  return {
    age: updates.length > 0 ? now - Math.min(...updates) : undefined,
    outage: states.find((state) => state.error && isOutage(state.error))?.error,
  };
}

export function Freshness() {
  const client = useQueryClient();
  const { age, outage } = useFreshness();
  const [busy, setBusy] = useState(false);
  const refresh = async () => {
    setBusy(true);
    await Promise.all([client.refetchQueries(polled), new Promise((done) => setTimeout(done, SPINNER_MIN_MS))]);
    setBusy(false);
  };
  return (
    <>
      {age !== undefined && !outage && <span className="updated small dim figure">Updated {formatAge(age)}</span>}
      <Button variant="quiet" icon={RefreshCw} aria-label="Refresh" busy={busy} onClick={refresh} />
    </>
  );
}

export function StaleBanner() {
  const { age, outage } = useFreshness();
  if (!outage) return null;
  return (
    <Notice banner tone="attention" icon={CloudOff}>
      <strong>
        Showing stale data{age !== undefined && `, last updated ${formatDuration(age - (age % 1000) + 1000)} ago`}.
      </strong>{" "}
      {problemOf(outage).message} Retrying.
    </Notice>
  );
}
