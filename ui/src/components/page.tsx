import { createContext, type ReactNode, use, useEffect, useId } from "react";
import { Freshness } from "./freshness";
import "./page.css";

/** Tells the frame the title, for its breadcrumbs. */
export const TitleContext = createContext((_title: string) => {});

type PageProps = {
  title: string;
  /** Badges beside the title. */
  status?: ReactNode;
  summary?: ReactNode;
  actions?: ReactNode;
  /** Stays in view under the content: usually a Pager. */
  footer?: ReactNode;
  children: ReactNode;
};

export function Page({ title, status, summary, actions, footer, children }: PageProps) {
  const showTitle = use(TitleContext);
  useEffect(() => showTitle(title), [showTitle, title]);
  return (
    <>
      <div className="page">
        <header className="page-header">
          <div className="row">
            <h1 className="truncate" title={title} aria-live="polite">
              {title}
            </h1>
            {status}
          </div>
          <div className="row">
            <Freshness />
            {actions}
          </div>
          {summary && <p className="dim">{summary}</p>}
        </header>
        {children}
      </div>
      {footer && <footer className="page-footer">{footer}</footer>}
    </>
  );
}

type SectionProps = { title: string; aside?: ReactNode; boxed?: boolean; children: ReactNode };

export function Section({ title, aside, boxed, children }: SectionProps) {
  const heading = useId();
  return (
    <section className="section" data-boxed={boxed} aria-labelledby={heading}>
      <header className="row">
        <h2 id={heading}>{title}</h2>
        <div className="row push small dim">{aside}</div>
      </header>
      {children}
    </section>
  );
}

/** A strip of headline figures. */
export function Figures({ children }: { children: ReactNode }) {
  return <dl className="figures">{children}</dl>;
}

export function Figure({ label, note, children }: { label: string; note?: ReactNode; children: ReactNode }) {
  return (
    <div>
      <dt className="label truncate">{label}</dt>
      <dd className="headline figure truncate">{children}</dd>
      <dd className="small dim">{note}</dd>
    </div>
  );
}

/** Labelled values, one to a line. */
export function Facts({ children }: { children: ReactNode }) {
  return <dl className="facts">{children}</dl>;
}

export function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <>
      <dt className="label">{label}</dt>
      <dd>{children}</dd>
    </>
  );
}
