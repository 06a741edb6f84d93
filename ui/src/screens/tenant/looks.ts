import type { Api } from "~/api/control";
import type { Looks, Tone } from "~/components/badge";
import { plural } from "~/format/number";

export const TIERS: Record<Api["Tier"], { label: string; tone: Tone; help: string }> = {
  pool: { label: "Pool", tone: "neutral", help: "Shared tables, row-level security" },
  shard: { label: "Shard", tone: "neutral", help: "Own schema in a shared database" },
  bridge: { label: "Bridge", tone: "accent", help: "Own database on a shared server" },
  silo: { label: "Silo", tone: "accent", help: "Own database server" },
};

export const QUOTA_STATES: Looks<Api["QuotaState"]> = {
  unlimited: { label: "No limits", tone: "neutral" },
  ok: { label: "OK", tone: "healthy" },
  near: { label: "Near limit", tone: "attention" },
  throttled: { label: "Throttled", tone: "attention" },
  grace: { label: "On grace", tone: "attention" },
  exhausted: { label: "Exhausted", tone: "failed" },
};

export const ATTENTION: Looks<Api["Attention"]> = {
  budget_exhausted: { label: "Budget spent", tone: "failed" },
  grace_in_use: { label: "Using grace", tone: "attention" },
  queue_slow: { label: "Slow queue", tone: "attention" },
  budget_near: { label: "Budget nearly spent", tone: "attention" },
  spend_spike: { label: "Spend spike", tone: "attention" },
  throttled: { label: "Calls refused", tone: "attention" },
  forecast_over_budget: { label: "Forecast over budget", tone: "attention" },
};

export const LIMITS: Record<Api["LimitKind"], { label: string; money?: true; window?: string }> = {
  monthly_budget: { label: "Monthly budget", money: true },
  daily_budget: { label: "Daily budget", money: true },
  grace_budget: { label: "Budget with grace", money: true },
  rpm: { label: "Requests per minute", window: "Rolling 60 s" },
  tpm: { label: "Tokens per minute", window: "Rolling 60 s" },
  concurrency: { label: "Concurrent calls", window: "As calls end" },
  tokens_per_request: { label: "Tokens per request" },
  queue: { label: "Waiting calls", window: "As calls start" },
  batch_jobs: { label: "Open batch jobs", window: "As jobs end" },
  run_steps: { label: "Steps per run" },
  run_seconds: { label: "Seconds per run" },
  long_slots: { label: "Slots for long contexts" },
};

export const TENANT_ROLES: Record<Api["TenantRole"], { label: string }> = {
  member: { label: "Member" },
  admin: { label: "Administrator" },
};

/** Lengths of time, given in hours, as options whose values are seconds. */
export const spansOf = (lengths: number[]) =>
  lengths.map((hours) => ({
    value: `${hours * 3600}`,
    label: hours < 24 ? plural(hours, "hour") : plural(hours / 24, "day"),
  }));
