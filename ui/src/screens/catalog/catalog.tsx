import type { ComponentType } from "react";
import type { Api } from "~/api/control";
import { optionsOf } from "~/components/badge";
import { Page } from "~/components/page";
import { Loaded } from "~/components/states";
import { Tabs } from "~/components/tabs";
import { useFilters } from "~/components/use-filters";
import { useCatalog } from "./actions";
import { Models } from "./models";
import { Plans } from "./plans";
import { Platform } from "./platform";
import { Providers } from "./providers";

export type CatalogProps = { catalog: Api["Catalog"] };

/** In the order in which an empty installation needs them. */
const TABS = {
  providers: { label: "Provider accounts", Content: Providers },
  models: { label: "Models", Content: Models },
  plans: { label: "Plans", Content: Plans },
  platform: { label: "Platform", Content: Platform },
} satisfies Record<string, { label: string; Content: ComponentType<CatalogProps> }>;

export type CatalogFilters = { tab?: keyof typeof TABS };

export function CatalogScreen() {
  const { filters, setFilters } = useFilters<CatalogFilters>();
  const { tab = "providers" } = filters;
  const { Content } = TABS[tab];
  return (
    <Page title="Catalog" summary="What the platform offers, and on what terms.">
      <Tabs value={tab} options={optionsOf(TABS)} onChange={(tab) => setFilters({ tab })}>
        <Loaded query={useCatalog()}>{(catalog) => <Content catalog={catalog} />}</Loaded>
      </Tabs>
    </Page>
  );
}
