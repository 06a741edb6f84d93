import type { Api } from "~/api/control";
import { useMe } from "~/api/me";
import { Chart } from "~/components/chart";
import { Section } from "~/components/page";
import { type Loadable, Loaded } from "~/components/states";
import { formatMoney, sumOf } from "~/format/money";
import { formatDay, formatTime, localZone } from "~/format/time";

type Props = { series: Loadable<Api["Series"]>; height: number };

/** Stacked by model where the series has models. */
export function DailySpendChart({ series, height, onOpen }: Props & { onOpen?: (day: string) => void }) {
  return (
    <Section
      boxed
      title="Spend per day"
      aside={series.data && `${series.data.days.length} days, ${series.data.time_zone}`}
    >
      <Loaded query={series} height={height}>
        {({ days }) => {
          const models = [...new Set(days.flatMap((day) => day.models.map(({ model }) => model)))].sort();
          const byModel = models.map((name) => ({
            name,
            values: days.map((day) => day.models.find(({ model }) => model === name)?.charged ?? "0"),
          }));
          const bars = models.length > 0 ? byModel : [{ name: "Charged", values: days.map((day) => day.charged) }];
          return (
            <Chart
              label="Spend per day"
              height={height}
              unit="money"
              slots={days.map(({ day }) => formatDay(day))}
              series={rank(bars).map((bar) => ({ ...bar, mark: "bar" }))}
              unfinished={days.length - 1}
              onOpen={onOpen && ((slot) => days[slot] && onOpen(days[slot].day))}
            />
          );
        }}
      </Loaded>
    </Section>
  );
}

const NAMED_MODELS_MAX = 5;

/** The largest first. The palette tells only a few series apart, so the smallest are shown as one. */
function rank(bars: { name: string; values: string[] }[]) {
  const ranked = bars.toSorted((one, other) => Number(sumOf(other.values)) - Number(sumOf(one.values)));
  if (ranked.length <= NAMED_MODELS_MAX + 1) return ranked;
  const tail = ranked.splice(NAMED_MODELS_MAX);
  const values = (tail[0]?.values ?? []).map((_, slot) => sumOf(tail.map((bar) => bar.values[slot] ?? "0")));
  return [...ranked, { name: `${tail.length} other models`, values }];
}

export function QueueAgeChart({ series, height }: Props) {
  return (
    <Section boxed title="Queue age" aside={`Last hour, ${localZone}`}>
      <Loaded query={series} height={height}>
        {({ traffic }) => (
          <Chart
            label="Queue age"
            height={height}
            unit="milliseconds"
            slots={traffic.map(({ at }) => formatTime(at, localZone))}
            series={[{ name: "Longest wait", mark: "area", ink: 1, values: traffic.map((point) => point.oldest_ms) }]}
            unfinished={traffic.length - 1}
          />
        )}
      </Loaded>
    </Section>
  );
}

/** The month's running total, carried on to the server's forecast. */
export function BudgetChart({ series, height, tenant }: Props & { tenant: Api["TenantDetail"] }) {
  const { currency } = useMe();
  const { period, budget, forecast } = tenant;
  const month = Array.from(
    { length: Number(period.last_day.slice(8)) },
    (_, index) => `${period.first_day.slice(0, 8)}${String(index + 1).padStart(2, "0")}`,
  );
  return (
    <Section boxed title="This month against budget" aside={tenant.time_zone}>
      <Loaded query={series} height={height}>
        {({ days }) => {
          const charges = days.filter(({ day }) => month.includes(day)).map((day) => day.charged);
          const today = charges.length - 1;
          const soFar = Number(sumOf(charges));
          const perDay = (Number(forecast) - soFar) / Math.max(month.length - 1 - today, 1);
          const spent = month.map((_, slot) => (slot <= today ? sumOf(charges.slice(0, slot + 1)) : null));
          const ahead = month.map((_, slot) => (slot >= today ? soFar + perDay * (slot - today) : null));
          return (
            <Chart
              label="This month against budget"
              height={height}
              unit="money"
              slots={month.map(formatDay)}
              series={[
                { name: "Spend to date", mark: "area", values: spent },
                { name: "Forecast", mark: "dashed", ink: 0, values: ahead },
              ]}
              rule={budget ? { value: Number(budget), label: `Budget ${formatMoney(budget, currency)}` } : undefined}
            />
          );
        }}
      </Loaded>
    </Section>
  );
}
