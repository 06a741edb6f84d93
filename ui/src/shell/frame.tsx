import { type ErrorComponentProps, Link, Outlet, useRouterState } from "@tanstack/react-router";
import { ChevronRight, Lock, SearchX } from "lucide-react";
import { useRef, useState } from "react";
import { useMe } from "~/api/me";
import { Badge } from "~/components/badge";
import { StaleBanner } from "~/components/freshness";
import { Page, TitleContext } from "~/components/page";
import { Empty, Failure } from "~/components/states";
import { SearchButton } from "~/screens/search/search";
import { Identity } from "./identity";
import { Mark } from "./mark";
import { entryFor, NAV, type NavEntry } from "./nav";
import { RoleSwitcher, SwitchTo, TryThis } from "./sandbox";
import { useSession } from "./session";
import "./frame.css";

export function Frame() {
  const me = useMe();
  const { session } = useSession();
  // The matched path changes together with the Outlet; the location runs ahead of it.
  const path = useRouterState({ select: (state) => state.matches.at(-1)?.pathname ?? "/" });
  const [title, setTitle] = useState("");
  const main = useRef<HTMLElement>(null);
  const current = entryFor(path);
  const isOpen = ({ needs }: NavEntry) => !needs || me.permissions.includes(needs.permission);

  return (
    <div className="frame">
      <button type="button" className="skip visually-hidden" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <aside className="sidebar">
        <div className="brand row">
          <Mark size={26} />
          <strong>Bulkhead</strong>
        </div>
        <nav aria-label="Screens">
          {[...new Set(NAV.map((entry) => entry.group))].map((group) => (
            <div key={group}>
              <p className="label">{group}</p>
              {NAV.filter((entry) => entry.group === group).map((entry) => (
                <Link key={entry.to} to={entry.to} className="nav-link row" data-current={entry === current}>
                  <entry.icon />
                  {entry.label}
                  <span className="row push">
                    {isOpen(entry) ? entry.Count && <entry.Count /> : <Lock className="lock" aria-label="No access" />}
                  </span>
                </Link>
              ))}
            </div>
          ))}
        </nav>
        {session.kind === "sandbox" && <TryThis stories={session.stories} />}
      </aside>
      <header className="bar row">
        <Badge tone={session.kind === "sandbox" ? "accent" : "neutral"}>{me.environment}</Badge>
        <nav className="row" aria-label="Breadcrumbs">
          <ChevronRight className="dim" />
          <Link to={current.to} className="link">
            {current.label}
          </Link>
          {title !== current.label && (
            <>
              <ChevronRight className="dim" />
              <span className="truncate">{title}</span>
            </>
          )}
        </nav>
        <span className="push" />
        <SearchButton />
        {session.kind === "sandbox" && <RoleSwitcher role={session.role} />}
        <Identity />
      </header>
      <main ref={main} tabIndex={-1}>
        <StaleBanner />
        <TitleContext value={setTitle}>{isOpen(current) ? <Outlet /> : <NoAccess entry={current} />}</TitleContext>
      </main>
    </div>
  );
}

function NoAccess({ entry: { label, needs } }: { entry: NavEntry }) {
  return (
    <Page title={label}>
      <div className="placeholder" style={{ minHeight: 320 }}>
        <Empty icon={Lock} title="No access" action={needs && <SwitchTo as={needs.role} />}>
          Your role may not open this screen. The {needs?.role} role may.
        </Empty>
      </div>
    </Page>
  );
}

export function NoSuchScreen() {
  return (
    <Empty icon={SearchX} title="Not found">
      There is no screen at this address.
    </Empty>
  );
}

export function Crash({ error, reset }: ErrorComponentProps) {
  return <Failure error={error} onRetry={reset} />;
}
