import type { Api } from "~/api/control";
import type { Looks } from "~/components/badge";
import { Select } from "~/components/fields";
import { Absent } from "~/components/values";
import { formatDuration } from "~/format/time";

export const OUTCOMES: Looks<Api["RequestOutcome"]> = {
  ok: { label: "OK", tone: "neutral" },
  refused: { label: "Refused", tone: "attention" },
  interrupted: { label: "Interrupted", tone: "attention" },
  failed: { label: "Failed", tone: "failed" },
  lost: { label: "Lost", tone: "failed" },
};

export const LANES: Looks<Api["Lane"]> = {
  interactive: { label: "Interactive", tone: "neutral" },
  batch: { label: "Batch", tone: "neutral" },
};

const PERIODS = [
  { value: "5", label: "Last 5 minutes" },
  { value: "15", label: "Last 15 minutes" },
  { value: "60", label: "Last hour" },
  { value: "1440", label: "Last 24 hours" },
  { value: "10080", label: "Last 7 days" },
];

export function PeriodSelect({ minutes, onChange }: { minutes: number; onChange: (minutes: number) => void }) {
  return <Select label="Period" value={`${minutes}`} options={PERIODS} onChange={(value) => onChange(Number(value))} />;
}

export function Duration({ ms }: { ms: number | null }) {
  return ms === null ? <Absent /> : <span className="figure">{formatDuration(ms)}</span>;
}

const rates = new Intl.NumberFormat("en-US", { style: "percent", minimumFractionDigits: 1 });

/** A rare error must not read as none. */
export const formatRate = (fraction: number) => (fraction > 0 && fraction < 0.001 ? "<0.1%" : rates.format(fraction));
