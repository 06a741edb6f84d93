import { control } from "~/api/control";
import { TextField } from "~/components/fields";
import { Fact, Facts, Section } from "~/components/page";
import { Notice } from "~/components/states";
import { Absent } from "~/components/values";
import { formatList } from "~/format/words";
import { announce, ConfirmButton, FormButton } from "../catalog/actions";
import { optionalText, ReasonField } from "../catalog/form";
import { LimitsFacts } from "../catalog/limits";
import { TenantEditor } from "./editor";
import type { TabProps } from "./tenant";

export function Settings({ tenant }: TabProps) {
  const { settings } = tenant;
  const { allowed_providers: providers } = settings;
  const actions = (
    <>
      <TenantEditor stored={settings} />
      <StatusButton tenant={tenant} />
    </>
  );
  return (
    <div className="columns">
      <Section boxed title="Terms" aside={actions}>
        <Facts>
          <Fact label="Plan">{settings.plan ?? <Absent />}</Fact>
          <Fact label="Time zone">{settings.time_zone}</Fact>
          <Fact label="Region">{settings.region ?? "Any"}</Fact>
          <Fact label="Providers">{providers ? formatList(providers) || "None" : "All"}</Fact>
          <LimitsFacts limits={settings.limits} none={settings.plan ? "The plan’s" : "None"} />
        </Facts>
      </Section>
      <TokenIssuer tenant={tenant} />
    </div>
  );
}

function StatusButton({ tenant: { slug, name, status } }: TabProps) {
  const active = status === "active";
  const verb = active ? "Suspend" : "Resume";
  return (
    <ConfirmButton
      label={verb}
      needs="configure"
      title={`${verb} ${name}?`}
      consequence={
        active
          ? "All its calls will be refused until it is resumed. Nothing is deleted."
          : "Its calls will be served again."
      }
      action={`${verb} tenant`}
      destructive={active}
      onSubmit={({ text }) => {
        const route = active ? "/api/tenants/{slug}/suspend" : "/api/tenants/{slug}/resume";
        const change = control.POST(route, { params: { path: { slug } }, body: { reason: text("reason") } });
        return announce(change, active ? "Tenant suspended" : "Tenant resumed");
      }}
    >
      <TextField label="Reason" name="reason" />
    </ConfirmButton>
  );
}

function TokenIssuer({ tenant: { slug, name, token_issuer: issuer, has_credentials } }: TabProps) {
  const path = { slug };
  const actions = (
    <>
      <FormButton
        label="Set issuer"
        needs="manage_tenants"
        title="Set the token issuer"
        summary={`For ${name}`}
        action={has_credentials ? "Ask for issuer" : "Save issuer"}
        onSubmit={(values) => {
          const body = {
            issuer: values.text("issuer"),
            audience: values.text("audience"),
            jwks_url: values.text("jwks"),
          };
          const params = { path, query: { reason: optionalText(values, "reason") } };
          return announce(control.PUT("/api/tenants/{slug}/token-issuer", { params, body }), "Token issuer saved");
        }}
      >
        <TextField label="Issuer" name="issuer" defaultValue={issuer?.issuer} help="The iss claim, exactly." />
        <TextField label="Audience" name="audience" defaultValue={issuer?.audience} help="The aud claim." />
        <TextField label="JWKS URL" name="jwks" defaultValue={issuer?.jwks_url} />
        <ReasonField />
        {has_credentials && <Notice>Its tokens can read this tenant’s content, so security must approve it.</Notice>}
      </FormButton>
      {issuer && (
        <ConfirmButton
          label="Remove"
          needs="manage_tenants"
          title="Remove the token issuer?"
          consequence={`Every JWT of ${name} will be refused. Setting an issuer again needs security’s approval.`}
          action="Remove issuer"
          onSubmit={() =>
            announce(control.DELETE("/api/tenants/{slug}/token-issuer", { params: { path } }), "Token issuer removed")
          }
        />
      )}
    </>
  );
  return (
    <Section boxed title="Token issuer" aside={actions}>
      {issuer ? (
        <Facts>
          <Fact label="Issuer">{issuer.issuer}</Fact>
          <Fact label="Audience">{issuer.audience}</Fact>
          <Fact label="JWKS URL">{issuer.jwks_url}</Fact>
        </Facts>
      ) : (
        <p className="dim">None. With one, the tenant’s users can call with JWTs as well as keys.</p>
      )}
    </Section>
  );
}
