import { Folder } from "lucide-react";
import { type Api, api, control } from "~/api/control";
import { Badge } from "~/components/badge";
import type { Values } from "~/components/dialogs";
import { Choices, TextField } from "~/components/fields";
import { Section } from "~/components/page";
import { Empty, Loaded } from "~/components/states";
import { type Column, Table } from "~/components/table";
import { plural } from "~/format/number";
import { actionsColumn, announce, DeleteButton, editorWords, FormButton, Lead } from "../catalog/actions";
import { LimitsFields, LimitsSummary, readLimits } from "../catalog/limits";
import type { TabProps } from "./tenant";

export const useWorkspaces = (slug: string) =>
  api.useQuery("get", "/api/tenants/{slug}/workspaces", { params: { path: { slug } } });

type WorkspaceProps = { slug: string; workspace: Api["Workspace"] };

export function Projects({ tenant: { slug } }: TabProps) {
  return (
    <>
      <Lead action={<WorkspaceEditor slug={slug} />}>
        Users belong to workspaces; keys and spend belong to projects.
      </Lead>
      <Loaded query={useWorkspaces(slug)}>
        {(workspaces) => workspaces.map((one) => <Workspace key={one.id} slug={slug} workspace={one} />)}
      </Loaded>
    </>
  );
}

function Workspace({ slug, workspace }: WorkspaceProps) {
  const columns: Column<Api["Project"]>[] = [
    {
      header: "Project",
      width: 280,
      cell: ({ name, critical }) => (
        <span className="row">
          <strong className="truncate">{name}</strong>
          {critical && <Badge tone="accent">Critical</Badge>}
        </span>
      ),
    },
    { header: "Limits", cell: ({ limits }) => <LimitsSummary limits={limits} /> },
    actionsColumn(152, (project) => (
      <>
        <ProjectEditor slug={slug} workspace={workspace} stored={project} />
        <DeleteButton
          needs="manage_tenants"
          noun="project"
          name={project.name}
          consequence="Only a project that never had a key can be deleted."
          onDelete={() =>
            control.DELETE("/api/tenants/{slug}/projects/{id}", { params: { path: { slug, id: project.id } } })
          }
        />
      </>
    )),
  ];
  const actions = (
    <>
      {plural(workspace.members, "member")}
      <ProjectEditor slug={slug} workspace={workspace} />
      <WorkspaceEditor slug={slug} stored={workspace} />
      {workspace.projects.length === 0 && (
        <DeleteButton
          needs="manage_tenants"
          noun="workspace"
          name={workspace.name}
          consequence="Only an empty workspace can be deleted."
          onDelete={() =>
            control.DELETE("/api/tenants/{slug}/workspaces/{id}", { params: { path: { slug, id: workspace.id } } })
          }
        />
      )}
    </>
  );
  return (
    <Section title={`Workspace ${workspace.name}`} aside={actions}>
      <Table
        label={`Projects in ${workspace.name}`}
        columns={columns}
        rows={workspace.projects}
        rowKey={(project) => project.id}
        empty={
          <Empty icon={Folder} title="No projects yet">
            Add one to issue keys in this workspace.
          </Empty>
        }
      />
    </Section>
  );
}

function WorkspaceEditor({ slug, stored }: { slug: string; stored?: Api["Workspace"] }) {
  const save = ({ text }: Values) => {
    const body = { name: text("name") };
    const change = stored
      ? control.PUT("/api/tenants/{slug}/workspaces/{id}", { params: { path: { slug, id: stored.id } }, body })
      : control.POST("/api/tenants/{slug}/workspaces", { params: { path: { slug } }, body });
    return announce(change, "Workspace saved");
  };
  return (
    <FormButton
      {...editorWords("workspace", stored?.name)}
      {...(stored && { label: "Rename" })}
      needs="manage_tenants"
      onSubmit={save}
    >
      <TextField label="Name" name="name" defaultValue={stored?.name} />
    </FormButton>
  );
}

function ProjectEditor({ slug, workspace, stored }: WorkspaceProps & { stored?: Api["Project"] }) {
  const save = (values: Values) => {
    const body = {
      name: values.text("name"),
      workspace: workspace.name,
      critical: Boolean(values.text("critical")),
      limits: readLimits(values),
    };
    const change = stored
      ? control.PUT("/api/tenants/{slug}/projects/{id}", { params: { path: { slug, id: stored.id } }, body })
      : control.POST("/api/tenants/{slug}/projects", { params: { path: { slug } }, body });
    return announce(change, "Project saved");
  };
  return (
    <FormButton
      {...editorWords("project", stored?.name)}
      creates={false}
      summary={`In the workspace ${workspace.name}`}
      needs="manage_tenants"
      onSubmit={save}
    >
      <TextField label="Name" name="name" defaultValue={stored?.name} />
      <Choices
        multiple
        label="Past the monthly budget"
        name="critical"
        options={[{ value: "yes", label: "Critical", help: "May go on, within the plan’s grace allowance" }]}
        initial={stored?.critical ? ["yes"] : []}
      />
      <LimitsFields stored={stored?.limits} help="The tenant’s limits bind as well." />
    </FormButton>
  );
}
