import type { ReactNode } from "react";
import "./badge.css";

export type Tone = "neutral" | "accent" | "healthy" | "progress" | "attention" | "failed";

/** How each value of a state type reads. Being exhaustive, it stops compiling when the API gains a state. */
export type Looks<State extends string> = Record<State, { label: string; tone: Tone; busy?: boolean }>;

export function Badge({ tone = "neutral", busy, children }: { tone?: Tone; busy?: boolean; children: ReactNode }) {
  return (
    <span className="badge label" data-tone={tone}>
      {busy && <span className="spinner" />}
      {children}
    </span>
  );
}

export function StateBadge<State extends string>({ looks, state }: { looks: Looks<State>; state: State }) {
  const { label, ...look } = looks[state];
  return <Badge {...look}>{label}</Badge>;
}

/** The states as the options of a filter. */
export function optionsOf<State extends string>(looks: Record<State, { label: string }>) {
  return (Object.keys(looks) as State[]).map((value) => ({ value, label: looks[value].label }));
}
