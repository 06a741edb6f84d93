export const localZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const formats = new Map<string, Intl.DateTimeFormat>();

function format(at: string | number, options: Intl.DateTimeFormatOptions) {
  const key = JSON.stringify(options);
  const formatter = formats.get(key) ?? new Intl.DateTimeFormat("en-GB", options);
  formats.set(key, formatter);
  return formatter.format(new Date(at));
}

export const formatDate = (at: string, timeZone: string) =>
  format(at, { timeZone, day: "numeric", month: "short", year: "numeric" });

export const formatTime = (at: string | number, timeZone: string, timeStyle: "short" | "medium" = "short") =>
  format(at, { timeZone, timeStyle });

/** A calendar day such as 2027-01-03, which belongs to no zone. */
export const formatDay = (day: string) => format(day, { timeZone: "UTC", day: "numeric", month: "short" });

/** A calendar month such as 2027-01. */
export const formatMonth = (month: string) => format(month, { timeZone: "UTC", month: "long", year: "numeric" });

export function formatDuration(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  const hours = Math.floor(minutes / 60);
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))} s`;
  if (minutes < 1) return `${Math.floor(ms / 1000)} s`;
  if (hours < 1) return `${minutes} min`;
  if (hours < 48) return minutes % 60 ? `${hours} h ${minutes % 60} min` : `${hours} h`;
  return `${Math.floor(hours / 24)} days`;
}

export const formatAge = (ms: number) => (ms < 5000 ? "just now" : `${formatDuration(ms - (ms % 1000))} ago`);

export function formatCountdown(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
