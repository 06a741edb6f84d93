import { useNavigate, useParams } from "@tanstack/react-router";
import { ReceiptText } from "lucide-react";
import type { ComponentType } from "react";
import type { Api } from "~/api/control";
import { useUnless } from "~/api/me";
import { Badge, optionsOf, StateBadge } from "~/components/badge";
import { Button } from "~/components/button";
import { Figure, Figures, Page } from "~/components/page";
import { Loaded } from "~/components/states";
import { Tabs } from "~/components/tabs";
import { useTenant } from "~/components/tenant-picker";
import { useFilters } from "~/components/use-filters";
import { Money } from "~/components/values";
import { formatCount, plural } from "~/format/number";
import { formatDuration } from "~/format/time";
import { RequestAccessButton } from "../break-glass/request";
import { MoveButton } from "../migrations/move";
import { QueueLink, RequestsButton } from "../requests/links";
import { Keys } from "./keys";
import { ATTENTION, TIERS } from "./looks";
import { Overview } from "./overview";
import { Projects } from "./projects";
import { Settings } from "./settings";
import { Timeline } from "./timeline";
import { Users } from "./users";

export type TabProps = { tenant: Api["TenantDetail"] };

/** One line for each tab. */
const TABS = {
  overview: { label: "Overview", Content: Overview },
  keys: { label: "Keys", Content: Keys },
  projects: { label: "Projects", Content: Projects },
  users: { label: "Users", Content: Users },
  settings: { label: "Settings", Content: Settings },
  timeline: { label: "Timeline", Content: Timeline },
} satisfies Record<string, { label: string; Content: ComponentType<TabProps> }>;

export type TenantFilters = { tab?: keyof typeof TABS };

export function TenantScreen() {
  const { slug } = useParams({ from: "/tenants/$slug" });
  const navigate = useNavigate();
  const { filters, setFilters } = useFilters<TenantFilters>();
  const { tab = "overview" } = filters;
  const { Content } = TABS[tab];
  const query = useTenant(slug);
  const noSpend = useUnless("view_spend", "see statements");
  return (
    <Page
      title={query.data?.name ?? slug}
      summary={query.data && <Summary tenant={query.data} />}
      actions={
        <>
          <Button
            icon={ReceiptText}
            unavailable={noSpend}
            onClick={() => navigate({ to: "/spend", search: { tenant: slug } })}
          >
            Statement
          </Button>
          <RequestsButton filters={{ tenant: slug }} />
          <RequestAccessButton tenant={slug}>Break glass</RequestAccessButton>
          <MoveButton tenant={slug}>Migrate</MoveButton>
        </>
      }
    >
      <Loaded query={query} height={480}>
        {(tenant) => (
          <>
            <Headlines tenant={tenant} />
            <Tabs value={tab} options={optionsOf(TABS)} onChange={(tab) => setFilters({ tab })}>
              <Content tenant={tenant} />
            </Tabs>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Summary({ tenant }: TabProps) {
  return (
    <span className="row" style={{ flexWrap: "wrap" }}>
      {[tenant.slug, tenant.plan && `${tenant.plan} plan`, tenant.time_zone].filter(Boolean).join(" · ")}
      {tenant.status === "suspended" && <Badge tone="failed">Suspended</Badge>}
      {tenant.attention.map((reason) => (
        <StateBadge key={reason} looks={ATTENTION} state={reason} />
      ))}
    </span>
  );
}

function Headlines({ tenant: { slug, spend, forecast, budget, queue, tier } }: TabProps) {
  return (
    <Figures>
      <Figure label="Spend this month" note={plural(spend.requests, "request")}>
        <Money amount={spend.charged} />
      </Figure>
      <Figure
        label="Forecast"
        note={
          budget === null ? (
            "No monthly budget"
          ) : (
            <>
              Budget <Money amount={budget} />
            </>
          )
        }
      >
        <Money amount={forecast} />
      </Figure>
      <Figure label="Queue age" note={`${formatCount(queue.depth)} waiting, ${formatCount(queue.running)} running`}>
        <QueueLink tenant={slug}>{formatDuration(queue.oldest_ms)}</QueueLink>
      </Figure>
      <Figure label="Isolation tier" note={TIERS[tier].help}>
        {TIERS[tier].label}
      </Figure>
    </Figures>
  );
}
