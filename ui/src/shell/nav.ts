import type { LinkProps } from "@tanstack/react-router";
import {
  Activity,
  ArrowRightLeft,
  Boxes,
  Hourglass,
  Inbox,
  KeyRound,
  LayoutGrid,
  type LucideIcon,
  ReceiptText,
  ScrollText,
  Server,
  Users,
} from "lucide-react";
import type { ComponentType } from "react";
import type { Api } from "~/api/control";
import type { Role } from "~/api/tauri";
import { PendingCount } from "~/screens/approvals/approvals";

export type NavEntry = {
  group: "Operations" | "Finance" | "Security";
  label: string;
  to: LinkProps["to"] & string;
  icon: LucideIcon;
  /** Guards the screen and every route under it. `role` has the permission, and the sandbox offers to switch to it. */
  needs?: { permission: Api["Permission"]; role: Role };
  Count?: ComponentType;
};

const needs = (permission: Api["Permission"], role: Role) => ({ needs: { permission, role } });

const FLEET: NavEntry = { group: "Operations", label: "Fleet", to: "/", icon: LayoutGrid };

/** The sidebar, in order. */
export const NAV: NavEntry[] = [
  FLEET,
  { group: "Operations", label: "Requests", to: "/requests", icon: Activity, ...needs("view_requests", "support") },
  { group: "Operations", label: "Queues", to: "/queues", icon: Hourglass },
  { group: "Operations", label: "Providers", to: "/providers", icon: Server },
  { group: "Operations", label: "Migrations", to: "/migrations", icon: ArrowRightLeft },
  { group: "Operations", label: "Catalog", to: "/catalog", icon: Boxes },
  { group: "Finance", label: "Spend", to: "/spend", icon: ReceiptText, ...needs("view_spend", "finance") },
  { group: "Security", label: "Approvals", to: "/approvals", icon: Inbox, Count: PendingCount },
  {
    group: "Security",
    label: "Break-glass",
    to: "/break-glass",
    icon: KeyRound,
    ...needs("view_break_glass", "support"),
  },
  { group: "Security", label: "Audit", to: "/audit", icon: ScrollText, ...needs("view_audit", "security") },
  { group: "Security", label: "Staff", to: "/staff", icon: Users, ...needs("view_staff", "admin") },
];

/** The entry that a path is under. Tenants belong to the fleet. */
export const entryFor = (path: string) => NAV.find(({ to }) => `${path}/`.startsWith(`${to}/`)) ?? FLEET;
