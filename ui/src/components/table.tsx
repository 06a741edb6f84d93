import { ArrowDown, ArrowUp, ChevronLeft, ChevronRight } from "lucide-react";
import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import { Button } from "./button";
import "./table.css";

export type Column<Row, SortKey extends string = never> = {
  header: string;
  cell: (row: Row) => ReactNode;
  /** Columns without a width share what is left. */
  width?: number;
  numeric?: boolean;
  sortKey?: SortKey;
  /** Left out when the window is narrow. */
  optional?: boolean;
  total?: ReactNode;
};

type Props<Row, SortKey extends string> = {
  label: string;
  columns: Column<Row, SortKey>[];
  rows: Row[];
  rowKey: (row: Row) => string | number;
  empty: ReactNode;
  /** For ledger and audit rows. */
  dense?: boolean;
  onOpen?: (row: Row) => void;
  isSelected?: (row: Row) => boolean;
  /** The server sorts; the table only shows and asks. */
  sort?: { key: SortKey; descending: boolean; onSort: (key: SortKey) => void };
};

export function Table<Row, SortKey extends string = never>(props: Props<Row, SortKey>) {
  const { label, columns, rows, rowKey, empty, dense, onOpen, isSelected, sort } = props;
  const look = (column: Column<Row, SortKey>) => ({ "data-numeric": column.numeric, "data-optional": column.optional });

  const interactions = (row: Row) =>
    onOpen && {
      tabIndex: 0,
      onClick: (event: MouseEvent<HTMLElement>) => {
        // React bubbles clicks up from dialogs that a cell has opened.
        const target = event.target as Element;
        if (event.currentTarget.contains(target) && !target.closest("a, button")) onOpen(row);
      },
      onKeyDown: (event: KeyboardEvent<HTMLElement>) => {
        if (event.target !== event.currentTarget) return;
        if (event.key === "Enter") onOpen(row);
        else moveFocus(event);
      },
    };

  return (
    <div className="table" data-dense={dense}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => {
              const { header, sortKey, width } = column;
              const order = sort && sort.key === sortKey ? (sort.descending ? "descending" : "ascending") : undefined;
              return (
                <th key={header} scope="col" className="label" style={{ width }} aria-sort={order} {...look(column)}>
                  {sort && sortKey ? (
                    <button type="button" onClick={() => sort.onSort(sortKey)}>
                      {header}
                      {order && (sort.descending ? <ArrowDown /> : <ArrowUp />)}
                    </button>
                  ) : (
                    <span className={header === "Actions" ? "visually-hidden" : undefined}>{header}</span>
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)} aria-current={isSelected?.(row) || undefined} {...interactions(row)}>
              {columns.map((column) => (
                <td key={column.header} {...look(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
        {rows.length > 0 && columns.some((column) => column.total) && (
          <tfoot>
            <tr>
              {columns.map((column) => (
                <td key={column.header} {...look(column)}>
                  {column.total}
                </td>
              ))}
            </tr>
          </tfoot>
        )}
      </table>
      {rows.length === 0 && empty}
    </div>
  );
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const row = event.currentTarget;
  const neighbour = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (neighbour instanceof HTMLElement) {
    event.preventDefault();
    neighbour.focus();
  }
}

/** A cell with a quieter second line. */
export function TwoLines({ below, children }: { below: ReactNode; children: ReactNode }) {
  return (
    <>
      <strong className="truncate">{children}</strong>
      <span className="truncate small dim">{below}</span>
    </>
  );
}

type PagerProps = { onPrevious?: (() => void) | false; onNext?: (() => void) | false; children?: ReactNode };

export function Pager({ onPrevious, onNext, children }: PagerProps) {
  return (
    <nav className="row" aria-label="Pages">
      <span className="small dim figure">{children}</span>
      <span className="push" />
      <Button
        small
        icon={ChevronLeft}
        aria-label="Previous page"
        disabled={!onPrevious}
        onClick={onPrevious || undefined}
      />
      <Button small icon={ChevronRight} aria-label="Next page" disabled={!onNext} onClick={onNext || undefined} />
    </nav>
  );
}
