import { type MouseEvent, useEffect, useRef, useState } from "react";
import { useMe } from "~/api/me";
import { commands, type Ipc } from "~/api/tauri";
import { currencySymbol, formatMoney } from "~/format/money";
import { formatCount } from "~/format/number";
import { formatDuration } from "~/format/time";
import { ErrorNotice } from "./states";
import "./chart.css";

const INKS = 6;

export type Series = {
  name: string;
  mark: Ipc["ChartMark"];
  /** One for each slot: money as decimal strings, null where nothing is known. */
  values: (string | number | null)[];
  /** Its place in the palette, if not its place in the list. */
  ink?: number;
};

type Props = {
  label: string;
  height: number;
  unit: Ipc["ChartUnit"]["kind"];
  slots: string[];
  series: Series[];
  rule?: Ipc["ChartRule"];
  unfinished?: number;
  onOpen?: (slot: number) => void;
};

/** Rust draws the SVG with plotters; the legend and the tooltip, with its exact figures, are HTML. */
export function Chart({ label, height, unit, slots, series, rule, unfinished, onOpen }: Props) {
  const { currency } = useMe();
  const [frame, width] = useWidth();
  const [hovered, setHovered] = useState(-1);
  const inked = series.map((one, index) => ({ ink: Math.min(index, INKS - 1), ...one }));
  const { drawing, error } = useDrawing({
    width,
    height,
    unit: unit === "money" ? { kind: unit, symbol: currencySymbol(currency) } : { kind: unit },
    slots,
    series: inked.map(({ mark, ink, values }) => ({ mark, ink, values: values.map((v) => (v === null ? v : +v)) })),
    rule,
    unfinished,
  });

  const format = (value: string | number) =>
    unit === "money" ? formatMoney(`${value}`, currency) : (unit === "count" ? formatCount : formatDuration)(+value);
  const hover = (event: MouseEvent) => {
    const x = event.clientX - event.currentTarget.getBoundingClientRect().left;
    setHovered(drawing?.hits.findIndex((hit) => hit.left <= x && x < hit.right) ?? -1);
  };
  const hit = drawing?.hits[hovered];
  const readings = inked.flatMap((one) => {
    const value = one.values[hovered];
    return value == null ? [] : [{ ...one, text: format(value) }];
  });

  return (
    <div className="chart">
      <div
        ref={frame}
        role="img"
        aria-label={label}
        style={{ height, cursor: hit && onOpen && "pointer" }}
        onMouseMove={hover}
        onMouseLeave={() => setHovered(-1)}
        onPointerUp={() => hit && onOpen?.(hovered)}
      >
        <ErrorNotice error={error} />
        {hit && (
          <div
            className="chart-cursor"
            style={{ left: hit.left, top: hit.top, width: hit.right - hit.left, height: hit.bottom - hit.top }}
          />
        )}
        {/* Safe: plotters escapes every label, and crates/charts tests that it does. */}
        <div className="chart-drawing" dangerouslySetInnerHTML={{ __html: drawing?.svg ?? "" }} />
        {hit && (
          <div
            className="chart-tooltip floating small"
            style={hit.left < width / 2 ? { left: hit.right + 8 } : { right: width - hit.left + 8 }}
          >
            <strong>
              {slots[hovered]} {hovered === unfinished && <span className="dim">so far</span>}
            </strong>
            {readings.length === 0 && <span className="dim">No data</span>}
            {readings.map((one) => (
              <span key={one.name} className="row">
                <Swatch {...one} />
                {one.name}
                <span className="push bright figure">{one.text}</span>
              </span>
            ))}
          </div>
        )}
      </div>
      {series.length > 1 && (
        <ul className="chart-legend small">
          {inked.map((one) => (
            <li key={one.name} className="row">
              <Swatch {...one} />
              {one.name}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function Swatch({ ink, mark }: { ink: number; mark: Series["mark"] }) {
  return <span className="swatch" data-mark={mark} style={{ color: `var(--series-${ink})` }} />;
}

function useWidth() {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  return [frame, width] as const;
}

/** Redraws only when the chart differs in value, and keeps the old drawing until the new one arrives. */
function useDrawing(chart: Ipc["Chart"]) {
  const [result, setResult] = useState<{ drawing?: Ipc["Drawing"]; error?: unknown }>({});
  const json = chart.width > 0 && chart.slots.length > 0 && JSON.stringify(chart);
  useEffect(() => {
    if (!json) return;
    let wanted = true;
    commands.drawChart(JSON.parse(json)).then(
      (drawing) => wanted && setResult({ drawing }),
      (error) => wanted && setResult({ error }),
    );
    return () => {
      wanted = false;
    };
  }, [json]);
  return result;
}
