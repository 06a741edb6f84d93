import { type Api, answerOf, control } from "~/api/control";
import { optionsOf } from "~/components/badge";
import type { Values } from "~/components/dialogs";
import { TextField } from "~/components/fields";
import { Notice } from "~/components/states";
import { toast } from "~/components/toast";
import { announce, ConfirmButton, FormButton } from "../catalog/actions";
import { namedOptions, OptionalField, optionalText, Pairs, SelectField } from "../catalog/form";
import { spansOf, TENANT_ROLES } from "./looks";
import { useWorkspaces } from "./projects";
import type { TabProps } from "./tenant";

type KeyProps = TabProps & { apiKey: Api["ApiKey"] };
type Issuing = { onSecret: (secret: string | null) => void };

const LIFETIMES = spansOf([1, 24, 7 * 24, 30 * 24, 90 * 24, 365 * 24]);

const fromNow = (seconds: string) => new Date(Date.now() + Number(seconds) * 1000).toISOString();

const expiryOf = ({ text }: Values) => (text("lifetime") ? fromNow(text("lifetime")) : undefined);

async function handOver(call: Promise<{ data?: Api["IssuedKey"] }>, onSecret: Issuing["onSecret"]) {
  const issued = await answerOf(call);
  onSecret(issued.secret);
  if (issued.approval) toast.success("Sent to security. Once approved, collect the key under Approvals.");
}

function NeedsApproval() {
  return <Notice>A key can read this tenant’s content, so security must approve it.</Notice>;
}

export function IssueButton({ tenant: { slug, name, has_credentials }, onSecret }: TabProps & Issuing) {
  const projects = useWorkspaces(slug).data?.flatMap((workspace) => workspace.projects.map((one) => one.name)) ?? [];
  const issue = (values: Values) => {
    const body = {
      name: values.text("name"),
      project: optionalText(values, "project"),
      user: optionalText(values, "user"),
      role: values.text("role") as Api["TenantRole"],
      expires_at: expiryOf(values),
      reason: values.text("reason"),
    };
    return handOver(control.POST("/api/tenants/{slug}/keys", { params: { path: { slug } }, body }), onSecret);
  };
  const defaultFirst = projects.sort((a, b) => Number(b === "default") - Number(a === "default"));
  return (
    <FormButton
      creates
      label="Issue key"
      needs="manage_tenants"
      title="Issue a key"
      summary={`For ${name}`}
      action={has_credentials ? "Ask for key" : "Issue key"}
      onSubmit={issue}
    >
      <TextField label="Name" name="name" />
      <Pairs>
        <SelectField label="Project" name="project" options={namedOptions(defaultFirst)} />
        <OptionalField label="User" name="user" placeholder="None" help="The subject of a workspace member." />
        <SelectField label="Role" name="role" options={optionsOf(TENANT_ROLES)} />
        <SelectField label="Expires after" name="lifetime" blank="Never" options={LIFETIMES} />
      </Pairs>
      <TextField label="Reason" name="reason" multiline />
      {has_credentials && <NeedsApproval />}
    </FormButton>
  );
}

export function KeyActions({ tenant, apiKey, onSecret }: KeyProps & Issuing) {
  const path = { slug: tenant.slug, id: apiKey.id };
  const rotate = (values: Values) => {
    const overlap_seconds = Number(values.text("overlap"));
    const body = { overlap_seconds, expires_at: expiryOf(values), reason: values.text("reason") };
    return handOver(control.POST("/api/tenants/{slug}/keys/{id}/rotate", { params: { path }, body }), onSecret);
  };
  const expire = ({ text }: Values) => {
    const body = { expires_at: fromNow(text("lifetime")), reason: text("reason") };
    return announce(control.PUT("/api/tenants/{slug}/keys/{id}/expiry", { params: { path }, body }), "Expiry set");
  };
  const revoke = ({ text }: Values) => {
    const params = { path, query: { reason: text("reason") } };
    return announce(control.DELETE("/api/tenants/{slug}/keys/{id}", { params }), "Key revoked");
  };
  return (
    <>
      <FormButton
        label="Rotate"
        needs="manage_tenants"
        title={`Rotate “${apiKey.name}”`}
        summary="The new key has the same project, user and role."
        action="Ask for new key"
        onSubmit={rotate}
      >
        <Pairs>
          <SelectField
            label="Old key works on for"
            name="overlap"
            options={spansOf([1, 24, 168, 720])}
            initial="86400"
          />
          <SelectField
            label="New key expires after"
            name="lifetime"
            blank="As long as the old one"
            options={LIFETIMES}
          />
        </Pairs>
        <TextField label="Reason" name="reason" multiline />
        <NeedsApproval />
      </FormButton>
      <ConfirmButton
        label="Expire"
        needs="revoke_keys"
        title={`Set “${apiKey.name}” to expire?`}
        consequence={`${tenant.name} can use it until then. An expiry can come closer, but never be put off.`}
        action="Set expiry"
        onSubmit={expire}
      >
        <SelectField label="Expires after" name="lifetime" options={LIFETIMES} initial="86400" />
        <TextField label="Reason" name="reason" />
      </ConfirmButton>
      <ConfirmButton
        label="Revoke"
        needs="revoke_keys"
        title={`Revoke “${apiKey.name}”?`}
        consequence={`Every call that ${tenant.name} makes with this key will be refused. This cannot be undone.`}
        action="Revoke key"
        onSubmit={revoke}
      >
        <TextField label="Reason" name="reason" />
      </ConfirmButton>
    </>
  );
}
