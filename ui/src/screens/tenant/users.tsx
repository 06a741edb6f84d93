import { keepPreviousData } from "@tanstack/react-query";
import { UserRound } from "lucide-react";
import { useState } from "react";
import { type Api, api, control } from "~/api/control";
import { optionsOf } from "~/components/badge";
import type { Values } from "~/components/dialogs";
import { SearchBox, TextField } from "~/components/fields";
import { Empty, Loaded, NoMatches, Notice } from "~/components/states";
import { type Column, Pager, Table } from "~/components/table";
import { useCursor } from "~/components/use-filters";
import { Absent } from "~/components/values";
import { actionsColumn, announce, DeleteButton, editorWords, FormButton } from "../catalog/actions";
import { optionalText, ReasonField, SelectField } from "../catalog/form";
import { LimitsFields, LimitsSummary, readLimits } from "../catalog/limits";
import { TENANT_ROLES } from "./looks";
import { useWorkspaces } from "./projects";
import type { TabProps } from "./tenant";

type User = Api["TenantUser"];

export function Users({ tenant }: TabProps) {
  const { slug } = tenant;
  const [q, setQ] = useState<string>();
  const { after, pager } = useCursor([slug, q]);
  const users = api.useQuery(
    "get",
    "/api/tenants/{slug}/users",
    { params: { path: { slug }, query: { q, after } } },
    { placeholderData: keepPreviousData },
  );
  const workspaces = useWorkspaces(slug).data ?? [];
  const columns: Column<User>[] = [
    { header: "Subject", cell: ({ subject }) => <strong className="truncate">{subject}</strong> },
    {
      header: "Workspaces",
      cell: ({ memberships }) => (
        <span className="truncate">
          {memberships.map(({ workspace, role }) => `${workspace} (${role})`).join(", ") || <Absent />}
        </span>
      ),
    },
    { header: "Limits", cell: ({ limits }) => <LimitsSummary limits={limits} /> },
    actionsColumn(256, (user) => (
      <>
        <MembershipEditor tenant={tenant} user={user} workspaces={workspaces} />
        <UserEditor slug={slug} stored={user} />
        <DeleteButton
          needs="manage_tenants"
          noun="user"
          name={user.subject}
          consequence={`They lose access to ${tenant.name}, and their keys are revoked.`}
          onDelete={() => control.DELETE("/api/tenants/{slug}/users/{id}", { params: { path: { slug, id: user.id } } })}
        />
      </>
    )),
  ];
  const none = (
    <Empty icon={UserRound} title="No users yet">
      A user calls with a JWT or a key of their own, and can have their own limits.
    </Empty>
  );
  return (
    <>
      <div className="row">
        <SearchBox label="Search users" value={q} onChange={setQ} />
        <span className="push" />
        <UserEditor slug={slug} />
      </div>
      <Loaded query={users}>
        {({ items, next }) => (
          <>
            <Table
              label="Users"
              columns={columns}
              rows={items}
              rowKey={(user) => user.id}
              empty={q ? <NoMatches onClear={() => setQ(undefined)} /> : none}
            />
            {(next || after) && <Pager {...pager(next)} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function UserEditor({ slug, stored }: { slug: string; stored?: User }) {
  const save = (values: Values) => {
    const limits = readLimits(values);
    const change = stored
      ? control.PUT("/api/tenants/{slug}/users/{id}/limits", {
          params: { path: { slug, id: stored.id } },
          body: limits,
        })
      : control.POST("/api/tenants/{slug}/users", {
          params: { path: { slug } },
          body: { subject: values.text("subject"), limits },
        });
    return announce(change, "User saved");
  };
  return (
    <FormButton {...editorWords("user", stored?.subject)} needs="manage_tenants" onSubmit={save}>
      {!stored && <TextField label="Subject" name="subject" help="The sub claim of their tokens. It never changes." />}
      <LimitsFields stored={stored?.limits} help="The tenant’s and the project’s limits bind as well." />
    </FormButton>
  );
}

function MembershipEditor({ tenant, user, workspaces }: TabProps & { user: User; workspaces: Api["Workspace"][] }) {
  const roleIn = (id: string) => user.memberships.find((one) => one.workspace_id === id)?.role;
  const save = async (values: Values) => {
    for (const { id, name } of workspaces) {
      const role = optionalText(values, id) as Api["TenantRole"] | undefined;
      if (role === roleIn(id)) continue;
      const route = "/api/tenants/{slug}/workspaces/{id}/members/{user}";
      const params = { path: { slug: tenant.slug, id, user: user.id } };
      const body = role && { role, reason: optionalText(values, "reason") };
      const change = body ? control.PUT(route, { params, body }) : control.DELETE(route, { params });
      await announce(change, `Membership of ${name} ${role ? "saved" : "removed"}`);
    }
  };
  return (
    <FormButton
      label="Memberships"
      needs="manage_tenants"
      title={`Memberships of ${user.subject}`}
      summary={`In ${tenant.name}`}
      action="Save memberships"
      onSubmit={save}
    >
      {workspaces.map(({ id, name }) => (
        <SelectField
          key={id}
          label={`Role in ${name}`}
          name={id}
          blank="Not a member"
          options={optionsOf(TENANT_ROLES)}
          initial={roleIn(id)}
        />
      ))}
      <ReasonField />
      {tenant.token_issuer && <Notice>This tenant accepts JWTs, so security must approve a new or wider role.</Notice>}
    </FormButton>
  );
}
