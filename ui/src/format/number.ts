const whole = new Intl.NumberFormat("en-US");
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

export const formatCount = (count: number) => whole.format(count);

export const abbreviateCount = (count: number) => (count < 100_000 ? whole : compact).format(count);

export const plural = (count: number, noun: string) => `${whole.format(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Rounds down, so that 100% is never shown while something is left. */
export const formatPercent = (fraction: number) => `${whole.format(Math.floor(fraction * 100 + 1e-9))}%`;

export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${units[power]}`;
}
