/** Amounts are decimal strings from end to end: Intl formats them exactly, with no float between. */

const formats = new Map<string, Intl.NumberFormat>();

function formatFor(currency: string, decimals: number) {
  const key = `${currency} ${decimals}`;
  const format =
    formats.get(key) ??
    new Intl.NumberFormat("en-US", {
      style: "currency",
      currency,
      minimumFractionDigits: decimals,
      maximumFractionDigits: decimals,
    });
  formats.set(key, format);
  return format;
}

/** To the cent unless `decimals` says otherwise. An amount too small to show never reads as zero. */
export function formatMoney(amount: string, currency: string, decimals = 2): string {
  const format = (value: string) => formatFor(currency, decimals).format(value as `${number}`);
  const text = format(amount);
  if (/[1-9]/.test(amount) && !/[1-9]/.test(text)) {
    const smallest = format(`1e-${decimals}`);
    return amount.startsWith("-") ? `>−${smallest}` : `<${smallest}`;
  }
  return text.replace("-", "−");
}

/** The one precision at which every amount of a column prints in full. */
export function decimalsOf(amounts: string[]): number {
  return Math.max(2, ...amounts.map((amount) => amount.split(".")[1]?.replace(/0+$/, "").length ?? 0));
}

export function currencySymbol(currency: string): string {
  const parts = formatFor(currency, 0).formatToParts(0);
  return parts.find((part) => part.type === "currency")?.value ?? currency;
}

export function sumOf(amounts: string[]): string {
  const decimals = decimalsOf(amounts);
  const units = amounts.map((amount) => {
    const [whole, fraction = ""] = amount.split(".");
    return BigInt(whole + fraction.padEnd(decimals, "0").slice(0, decimals));
  });
  const sum = units.reduce((total, next) => total + next, 0n);
  const digits = `${sum < 0 ? -sum : sum}`.padStart(decimals + 1, "0");
  return `${sum < 0 ? "-" : ""}${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}

/** For meters and percentages only. Nothing is left of a limit of zero. */
export const shareOf = (part: string, whole: string) => (Number(whole) > 0 ? Number(part) / Number(whole) : 1);
