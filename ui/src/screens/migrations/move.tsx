import { useNavigate } from "@tanstack/react-router";
import { ArrowRightLeft, CircleCheck, CircleX } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { type Api, answerOf, api, control } from "~/api/control";
import { useUnless } from "~/api/me";
import { optionsOf } from "~/components/badge";
import type { Button } from "~/components/button";
import { DialogButton, SheetForm } from "~/components/dialogs";
import { Field, Select, TextField } from "~/components/fields";
import { Fact, Facts, Section } from "~/components/page";
import { Loaded, Notice } from "~/components/states";
import { TenantPicker, useTenant } from "~/components/tenant-picker";
import { formatBytes, plural } from "~/format/number";
import { useSession } from "~/shell/session";
import { TIERS } from "../tenant/looks";

const SPEEDS = [10e6, 1e6, 100e3, 10e3].map((bytes) => ({
  value: `${bytes}`,
  label: `${formatBytes(bytes)} a second`,
}));

export function MoveButton({ tenant, ...button }: { tenant?: string } & ComponentProps<typeof Button>) {
  return (
    <DialogButton
      icon={ArrowRightLeft}
      unavailable={useUnless("migrate", "move tenants")}
      dialog={(close) => <Move tenant={tenant} onClose={close} />}
      {...button}
    />
  );
}

export function Move({ tenant: initial, onClose }: { tenant?: string; onClose: () => void }) {
  const navigate = useNavigate();
  const [slug, setSlug] = useState(initial);
  const [chosen, setChosen] = useState<Api["Tier"]>();
  // At full speed a demo tenant has moved before anyone can watch.
  const [speed, setSpeed] = useState(useSession().session.kind === "sandbox" ? "1000000" : undefined);
  const from = useTenant(slug).data?.tier;
  const to = chosen ?? (from === "bridge" ? "silo" : "bridge");
  return (
    <SheetForm
      title="Migrate a tenant"
      summary="It keeps serving throughout. The route switches only once counts and hashes match."
      action="Start migration"
      onClose={onClose}
      onSubmit={async ({ text }) => {
        const body = { to, reason: text("reason"), bytes_per_second: speed ? Number(speed) : null };
        const { id } = await answerOf(
          control.POST("/api/tenants/{slug}/migrations", { params: { path: { slug: slug ?? "" } }, body }),
        );
        return () => navigate({ to: "/migrations/$id", params: { id } });
      }}
    >
      <Field label="Tenant" help={from && `Now in ${from}: ${TIERS[from].help.toLowerCase()}.`}>
        <TenantPicker required value={slug} onChange={setSlug} />
      </Field>
      <div className="columns">
        <Field label="Destination tier">
          <Select label="Destination tier" value={to} options={optionsOf(TIERS)} onChange={setChosen} />
        </Field>
        <Field label="Copy speed limit">
          <Select label="Copy speed limit" any="Default" value={speed} options={SPEEDS} onChange={setSpeed} />
        </Field>
      </div>
      <TextField label="Reason" name="reason" />
      {slug && from && <Plan slug={slug} to={to} />}
    </SheetForm>
  );
}

function Plan({ slug, to }: { slug: string; to: Api["Tier"] }) {
  const plan = api.useQuery("get", "/api/tenants/{slug}/migration-plan", { params: { path: { slug }, query: { to } } });
  return (
    <Loaded query={plan}>
      {({ stores, checks, isolates, shares, needs_approval }) => (
        <Section boxed title="Plan">
          <Facts>
            <Fact label="Moves">
              {stores.map((store) => (
                <p key={store.store}>
                  {store.label}{" "}
                  <span className="dim">{`${plural(store.rows, "row")}, ${formatBytes(store.bytes)}`}</span>
                </p>
              ))}
            </Fact>
            <Fact label="Isolates">{isolates}</Fact>
            <Fact label="Shares">{shares}</Fact>
          </Facts>
          {checks.map(({ name, passed, detail }) => (
            <p key={name} className="row small" data-tone={passed ? "healthy" : "failed"}>
              {passed ? (
                <CircleCheck className="toned" aria-label="Passed" />
              ) : (
                <CircleX className="toned" aria-label="Failed" />
              )}
              {detail}
            </p>
          ))}
          {needs_approval && <Notice tone="attention">This tier is weaker, so security must approve the move.</Notice>}
        </Section>
      )}
    </Loaded>
  );
}
