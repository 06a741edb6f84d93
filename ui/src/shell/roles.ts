import { Landmark, LifeBuoy, type LucideIcon, ShieldCheck, SlidersHorizontal, Users } from "lucide-react";
import type { Role } from "~/api/tauri";
import { optionsOf } from "~/components/badge";

export const ROLES: Record<Role, { label: string; icon: LucideIcon; help: string }> = {
  support: { label: "Support", icon: LifeBuoy, help: "Explains slow or refused calls; asks for break-glass" },
  finance: { label: "Finance", icon: Landmark, help: "Follows spend from a statement to its events" },
  security: { label: "Security", icon: ShieldCheck, help: "Approves access and reads the audit trail" },
  operator: { label: "Operator", icon: SlidersHorizontal, help: "Sets limits and moves tenants between tiers" },
  admin: { label: "Admin", icon: Users, help: "Manages staff and their roles" },
};

export const ROLE_OPTIONS = optionsOf(ROLES).map(({ value }) => ({ value, ...ROLES[value] }));
