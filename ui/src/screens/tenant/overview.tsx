import { useNavigate } from "@tanstack/react-router";
import { api } from "~/api/control";
import { useMay } from "~/api/me";
import { Fact, Facts, Section } from "~/components/page";
import { Instant } from "~/components/values";
import { BudgetChart, DailySpendChart, QueueAgeChart } from "./charts";
import { Increases } from "./increases";
import { Quotas } from "./quotas";
import type { TabProps } from "./tenant";

/** Enough to hold any month from its first day. */
const DAYS = 31;

export function Overview({ tenant }: TabProps) {
  const { slug, home } = tenant;
  const navigate = useNavigate();
  const series = api.useQuery("get", "/api/tenants/{slug}/series", {
    params: { path: { slug }, query: { days: DAYS } },
  });
  const openDay = (day: string) => navigate({ to: "/spend", search: { tenant: slug, month: day.slice(0, 7), day } });
  return (
    <>
      <div className="columns">
        <DailySpendChart series={series} height={180} onOpen={useMay("view_spend") ? openDay : undefined} />
        <BudgetChart series={series} height={180} tenant={tenant} />
      </div>
      <Quotas tenant={tenant} />
      <Increases tenant={tenant} />
      <div className="columns">
        <QueueAgeChart series={series} height={180} />
        <Section boxed title="Home" aside="Where its content lives">
          <Facts>
            <Fact label="Server">{home.server}</Fact>
            <Fact label="Database">
              <span className="mono">{home.database}</span>
            </Fact>
            <Fact label="Schema">
              <span className="mono">{home.schema}</span>
            </Fact>
            <Fact label="Routing version">{home.routing_version}</Fact>
            <Fact label="Policy version">{tenant.policy_version}</Fact>
            <Fact label="Tenant since">
              <Instant at={tenant.created_at} />
            </Fact>
          </Facts>
        </Section>
      </div>
    </>
  );
}
