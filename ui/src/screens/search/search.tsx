import { Dialog } from "@base-ui/react/dialog";
import { keepPreviousData } from "@tanstack/react-query";
import { type NavigateOptions, useNavigate } from "@tanstack/react-router";
import { Search } from "lucide-react";
import { type KeyboardEvent, useEffect, useEffectEvent, useId, useState } from "react";
import { type Api, api, readOnce } from "~/api/control";
import { problemOf } from "~/api/problem";
import { sentenceCase } from "~/format/words";
import "./search.css";

type Hit = Api["SearchHit"];

const TYPING_PAUSE_MS = 120;

function destinationOf({ kind, id, title, tenant }: Hit): NavigateOptions {
  const tenantPage = { to: "/tenants/$slug", params: { slug: tenant ?? "" } } as const;
  const destinations: Record<Hit["kind"], NavigateOptions> = {
    request: { to: "/requests/$id", params: { id } },
    tenant: tenantPage,
    key: { ...tenantPage, search: { tab: "keys" } },
    project: { ...tenantPage, search: { tab: "projects" } },
    workspace: { ...tenantPage, search: { tab: "projects" } },
    user: { ...tenantPage, search: { tab: "users" } },
    break_glass: { to: "/break-glass/$id", params: { id } },
    migration: { to: "/migrations/$id", params: { id } },
    approval: { to: "/approvals" },
    model: { to: "/requests", search: { model: title } },
    provider: { to: "/providers", search: { provider: title } },
  };
  return destinations[kind];
}

/** The top bar's button, and the box that it and Ctrl+K open. */
export function SearchButton() {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const onKey = (event: globalThis.KeyboardEvent) => {
      if (event.key?.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      // Leaving the screen from under an open form would lose its input.
      if (!document.querySelector(".sheet, .modal")) setOpen(true);
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger className="button search-button">
        <Search />
        Search
        <kbd className="push">Ctrl K</kbd>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Backdrop className="scrim" />
        <Dialog.Popup className="modal floating palette" aria-label="Search">
          <Palette onDone={() => setOpen(false)} />
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function useHits(typed: string) {
  const [text, setText] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setText(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  // Read once, so that a pasted key does not outlive the box in the cache.
  const { data, error, isPlaceholderData } = api.useQuery(
    "post",
    "/api/search",
    { body: { text } },
    { ...readOnce, enabled: text !== "", placeholderData: keepPreviousData },
  );
  const settled = text === typed && !isPlaceholderData && Boolean(data || error);
  return { hits: (typed && data) || [], error: settled && error, settled };
}

function Palette({ onDone }: { onDone: () => void }) {
  const navigate = useNavigate();
  const list = useId();
  const [typed, setTyped] = useState("");
  const [highlighted, setHighlighted] = useState(0);
  const [entered, setEntered] = useState(false);
  const { hits, error, settled } = useHits(typed.trim());

  const open = (hit: Hit | undefined) => {
    if (!hit) return;
    onDone();
    void navigate(destinationOf(hit));
  };
  // Enter straight after a paste waits for that text's own hits.
  const openHighlighted = useEffectEvent(() => {
    setEntered(false);
    open(hits[highlighted]);
  });
  useEffect(() => {
    if (entered && settled) openHighlighted();
  }, [entered, settled]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter") setEntered(true);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || hits.length === 0) return;
    event.preventDefault();
    const next = (highlighted + step + hits.length) % hits.length;
    setHighlighted(next);
    document.getElementById(`${list}-${next}`)?.scrollIntoView({ block: "nearest" });
  };

  const status = () => {
    if (!typed.trim()) return "A whole header or error message works too, if it holds the id.";
    if (error) return problemOf(error).message;
    return settled ? "Nothing matches. A request can be found a moment after it ends." : "Searching…";
  };

  return (
    <>
      <div className="row">
        <Search className="dim" />
        <input
          role="combobox"
          aria-label="Search for"
          aria-controls={list}
          aria-expanded={hits.length > 0}
          aria-activedescendant={hits[highlighted] && `${list}-${highlighted}`}
          placeholder="Paste an id, a key or its prefix, or type a name"
          autoComplete="off"
          spellCheck={false}
          value={typed}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            setTyped(event.target.value);
            setHighlighted(0);
            setEntered(false);
          }}
        />
        <kbd>Esc</kbd>
      </div>
      <div id={list} role="listbox" aria-label="Results">
        {hits.map((hit, index) => (
          <button
            key={`${hit.kind} ${hit.id} ${hit.title}`}
            id={`${list}-${index}`}
            type="button"
            role="option"
            className="option"
            tabIndex={-1}
            aria-selected={index === highlighted}
            data-highlighted={index === highlighted || undefined}
            onMouseMove={() => setHighlighted(index)}
            onClick={() => open(hit)}
          >
            <span className="label">{sentenceCase(hit.kind)}</span>
            <span className="truncate">{hit.title}</span>
            <span className="truncate small dim push">{contextOf(hit)}</span>
          </button>
        ))}
      </div>
      {hits.length === 0 && (
        <p className="small dim" role="status">
          {status()}
        </p>
      )}
    </>
  );
}

/** What tells a hit from its namesakes, without repeating its kind. */
const contextOf = ({ kind, detail, tenant }: Hit) =>
  [...new Set([detail, tenant])].filter((part) => part && part !== sentenceCase(kind)).join(" · ");
