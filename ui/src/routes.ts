import { createHashHistory, createRootRoute, createRoute, createRouter } from "@tanstack/react-router";
import { type ApprovalFilters, ApprovalsScreen } from "./screens/approvals/approvals";
import { type AuditFilters, AuditScreen } from "./screens/audit/audit";
import { SessionScreen } from "./screens/break-glass/session";
import { type SessionFilters, SessionsScreen } from "./screens/break-glass/sessions";
import { type CatalogFilters, CatalogScreen } from "./screens/catalog/catalog";
import { type FleetFilters, FleetScreen } from "./screens/fleet/fleet";
import { MigrationScreen } from "./screens/migrations/migration";
import { type MigrationFilters, MigrationsScreen } from "./screens/migrations/migrations";
import { type ProviderFilters, ProvidersScreen } from "./screens/providers/providers";
import { type QueueFilters, QueuesScreen } from "./screens/queues/queues";
import { RequestScreen } from "./screens/requests/request";
import { type RequestFilters, RequestsScreen } from "./screens/requests/requests";
import { type SpendFilters, SpendScreen } from "./screens/spend/spend";
import { StaffScreen } from "./screens/staff/staff";
import { type TenantFilters, TenantScreen } from "./screens/tenant/tenant";
import { Crash, Frame, NoSuchScreen } from "./shell/frame";

const root = createRootRoute({ component: Frame, notFoundComponent: NoSuchScreen });

/** Only the console's own links set filters, and the server checks their values. */
const screen = <Filters extends object = Record<never, never>>(component: () => React.ReactNode) => ({
  getParentRoute: () => root,
  validateSearch: (search: Record<string, unknown>) => search as Filters,
  component,
});

/** One line for each screen. shell/nav.ts puts a screen in the sidebar. */
const routeTree = root.addChildren([
  createRoute({ path: "/", ...screen<FleetFilters>(FleetScreen) }),
  createRoute({ path: "/tenants/$slug", ...screen<TenantFilters>(TenantScreen) }),
  createRoute({ path: "/requests", ...screen<RequestFilters>(RequestsScreen) }),
  createRoute({ path: "/requests/$id", ...screen(RequestScreen) }),
  createRoute({ path: "/queues", ...screen<QueueFilters>(QueuesScreen) }),
  createRoute({ path: "/providers", ...screen<ProviderFilters>(ProvidersScreen) }),
  createRoute({ path: "/catalog", ...screen<CatalogFilters>(CatalogScreen) }),
  createRoute({ path: "/spend", ...screen<SpendFilters>(SpendScreen) }),
  createRoute({ path: "/migrations", ...screen<MigrationFilters>(MigrationsScreen) }),
  createRoute({ path: "/migrations/$id", ...screen(MigrationScreen) }),
  createRoute({ path: "/approvals", ...screen<ApprovalFilters>(ApprovalsScreen) }),
  createRoute({ path: "/break-glass", ...screen<SessionFilters>(SessionsScreen) }),
  createRoute({ path: "/break-glass/$id", ...screen(SessionScreen) }),
  createRoute({ path: "/audit", ...screen<AuditFilters>(AuditScreen) }),
  createRoute({ path: "/staff", ...screen(StaffScreen) }),
]);

export const router = createRouter({
  routeTree,
  history: createHashHistory(),
  defaultErrorComponent: Crash,
  defaultRemountDeps: ({ params }) => params,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
