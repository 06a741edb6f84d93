import { CircleAlert, Info, Lock, type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { isOutage, problemOf } from "~/api/problem";
import type { Tone } from "./badge";
import { Button } from "./button";
import { Id } from "./values";
import "./states.css";

type EmptyProps = { icon: LucideIcon; title: string; action?: ReactNode; children: ReactNode };

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      <p className="dim">{children}</p>
      {action}
    </div>
  );
}

export function NoMatches({ onClear }: { onClear: () => void }) {
  return (
    <Empty icon={SearchX} title="No matches" action={<Button onClick={onClear}>Clear filters</Button>}>
      Nothing fits these filters.
    </Empty>
  );
}

export function Failure({ error, onRetry }: { error: unknown; onRetry: () => void }) {
  const { status, message, requestId } = problemOf(error);
  if (status === 403 || status === 404) {
    return (
      <Empty icon={status === 403 ? Lock : SearchX} title={status === 403 ? "No access" : "Not found"}>
        {message}
      </Empty>
    );
  }
  return (
    <Empty icon={CircleAlert} title="This could not be loaded" action={<Button onClick={onRetry}>Retry</Button>}>
      {message} {requestId && <Id value={requestId} />}
    </Empty>
  );
}

export type Loadable<Data> = { data: Data | undefined; error: unknown; refetch: () => unknown };

type LoadedProps<Data> = { query: Loadable<Data>; height?: number; children: (data: Data) => ReactNode };

/** Shows a query's data, or a skeleton or failure of the same height. Old data outlasts an outage, but not a refusal. */
export function Loaded<Data>({ query, height = 240, children }: LoadedProps<Data>) {
  const { data, error } = query;
  if (data !== undefined && (!error || isOutage(error))) return children(data);
  return (
    <div className="placeholder" style={{ minHeight: height }} aria-busy={!error}>
      {Boolean(error) && <Failure error={error} onRetry={query.refetch} />}
    </div>
  );
}

type NoticeProps = { tone?: Tone; icon?: LucideIcon; banner?: boolean; action?: ReactNode; children: ReactNode };

export function Notice({ tone = "neutral", icon: Icon = Info, banner, action, children }: NoticeProps) {
  return (
    <div className="notice" data-tone={tone} data-banner={banner} role={tone === "failed" ? "alert" : "status"}>
      <Icon />
      <p>{children}</p>
      {action}
    </div>
  );
}

/** Why the server refused a form or an action. */
export function ErrorNotice({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <Notice tone="failed" icon={CircleAlert}>
      {problemOf(error).message}
    </Notice>
  );
}
