import { Copy } from "lucide-react";
import { useMe } from "~/api/me";
import { decimalsOf, formatMoney } from "~/format/money";
import { abbreviateCount, formatCount } from "~/format/number";
import { formatAge, formatDate, formatTime, localZone } from "~/format/time";
import type { Tone } from "./badge";
import { toast } from "./toast";
import { useNow } from "./use-now";
import "./values.css";

export function Absent() {
  return <span className="absent">—</span>;
}

/** To the cent, with every digit on hover. Ledger columns pass `decimalsOf(column)` to print in full. */
export function Money({ amount, decimals = 2 }: { amount: string | null | undefined; decimals?: number }) {
  const { currency } = useMe();
  if (amount == null) return <Absent />;
  const text = formatMoney(amount, currency, decimals);
  const cents = text.length - (decimals - 2);
  return (
    <span className="figure" title={formatMoney(amount, currency, decimalsOf([amount]))}>
      {text.slice(0, cents)}
      <span className="dim">{text.slice(cents)}</span>
    </span>
  );
}

export function Count({ value }: { value: number }) {
  return (
    <span className="figure" title={formatCount(value)}>
      {abbreviateCount(value)}
    </span>
  );
}

type InstantProps = { at: string | null | undefined; zone?: string; seconds?: boolean; bare?: boolean };

/** A date and time with its zone; `bare` leaves the zone to a column heading. */
export function Instant({ at, zone = localZone, seconds, bare }: InstantProps) {
  if (!at) return <Absent />;
  return (
    <time dateTime={at} title={at} className="figure">
      <span className="bright">{formatDate(at, zone)}</span>{" "}
      <span className="dim">
        {formatTime(at, zone, seconds ? "medium" : "short")} {!bare && zone}
      </span>
    </time>
  );
}

export function Age({ at }: { at: string | null | undefined }) {
  const now = useNow(5000);
  if (!at) return <Absent />;
  return (
    <time dateTime={at} title={`${formatDate(at, localZone)} ${formatTime(at, localZone)} ${localZone}`}>
      {formatAge(now - Date.parse(at))}
    </time>
  );
}

export function copy(text: string) {
  navigator.clipboard.writeText(text).then(() => toast.success("Copied"), toast.failure);
}

/** Shortened in the middle; a click copies all of it. */
export function Id({ value }: { value: string }) {
  return (
    <button type="button" className="id mono" title={`Copy ${value}`} onClick={() => copy(value)}>
      {value.length > 16 ? `${value.slice(0, 6)}…${value.slice(-6)}` : value}
      <Copy />
    </button>
  );
}

/** A used share, with what is only held drawn faint after it. */
export function Meter({ used, held = 0, tone, label }: { used: number; held?: number; tone: Tone; label: string }) {
  return (
    <span className="meter" data-tone={tone} role="img" aria-label={label} title={label}>
      <span style={{ width: `${Math.min(used, 1) * 100}%` }} />
      <span style={{ width: `${Math.min(held, 1) * 100}%` }} />
    </span>
  );
}

/** The shape of a trend in a table cell. */
export function Sparkline({ values, label }: { values: number[]; label: string }) {
  const top = Math.max(...values, Number.MIN_VALUE);
  const step = 80 / Math.max(values.length - 1, 1);
  const line = values.map((value, index) => `${index * step},${21 - (Math.max(value, 0) / top) * 20}`).join(" ");
  return (
    <svg className="sparkline" viewBox="0 0 80 22" role="img" aria-label={label}>
      <polygon points={`0,22 ${line} 80,22`} />
      <polyline points={line} />
    </svg>
  );
}
