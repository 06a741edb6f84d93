//! Projects: what keys belong to, and what spend is counted against.

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::config::{EntryKind, ProjectConfig};
use bulkhead_api::{Changed, can};
use serde::Deserialize;
use sqlx::PgConnection;
use sqlx::types::Json;
use uuid::Uuid;

use super::changes::{Editor, Subject};
use super::entries::{self, in_entry, require};
use super::{DEFAULT, workspaces};
use crate::rows::select;
use crate::staff::TenantAccess;
use crate::{Error, Result, Store, check};

const PROJECTS_MAX: usize = 1000;

#[derive(Deserialize)]
struct StoredProject {
    id: Uuid,
    settings: ProjectConfig,
}

async fn read(connection: &mut PgConnection, tenant: Uuid) -> Result<Vec<StoredProject>> {
    select(
        "SELECT p.id, jsonb_build_object('name', p.name, 'workspace', w.name, 'limits', limits, 'critical', critical) AS settings
         FROM projects p JOIN workspaces w ON w.id = workspace_id WHERE p.tenant_id = $1",
    )
    .bind(tenant)
    .all(connection)
    .await
}

fn require_room(projects: usize) -> Result<()> {
    require(projects <= PROJECTS_MAX, format!("A tenant has at most {PROJECTS_MAX} projects."))
}

/// The projects of a tenant's entry in a configuration.
pub(super) async fn write_listed(
    editor: &mut Editor<'_>,
    tenant: (Uuid, &str),
    projects: &[ProjectConfig],
) -> Result<()> {
    if projects.is_empty() {
        return Ok(());
    }
    let stored = read(editor.connection, tenant.0).await?;
    let mut count = stored.len();
    for project in projects {
        let before = stored.iter().find(|stored| stored.settings.name == project.name);
        count += usize::from(before.is_none());
        require_room(count)?;
        write(editor, tenant, before, project).await.map_err(in_entry("project", &project.name))?;
    }
    Ok(())
}

async fn write(
    editor: &mut Editor<'_>,
    tenant: (Uuid, &str),
    stored: Option<&StoredProject>,
    given: &ProjectConfig,
) -> Result<Uuid> {
    let id = stored.map_or_else(Uuid::now_v7, |stored| stored.id);
    let before = stored.map(|stored| &stored.settings);
    let workspace = before.unwrap_or(given).workspace.as_deref().unwrap_or(DEFAULT);
    // Its keys would gain another workspace's content.
    require(
        given.workspace.as_ref().is_none_or(|named| named == workspace),
        "A project cannot move to another workspace.",
    )?;
    let wanted = ProjectConfig { workspace: Some(workspace.to_owned()), ..given.clone() };
    if editor
        .differs(
            Subject { kind: EntryKind::Project, name: &given.name, id, tenant: Some(tenant) },
            before,
            &wanted,
        )
        .await?
    {
        let workspace = workspaces::find_or_add(editor.connection, tenant.0, workspace).await?;
        sqlx::query(
            "INSERT INTO projects (tenant_id, id, workspace_id, name, limits, critical) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (tenant_id, id) DO UPDATE SET name = $4, limits = $5, critical = $6",
        )
        .bind(tenant.0)
        .bind(id)
        .bind(workspace)
        .bind(&wanted.name)
        .bind(Json(&wanted.limits))
        .bind(wanted.critical)
        .execute(&mut *editor.connection)
        .await
        .map_err(check::conflict(format!("There is already a project named {}.", wanted.name)))?;
    }
    Ok(id)
}

fn not_found() -> Error {
    Error::NotFound("The project".into())
}

impl Store {
    /// Changes the project with this `id`, or creates one.
    pub async fn save_project(
        &self,
        tenant: &TenantAccess<can::ManageTenants>,
        id: Option<Uuid>,
        mut project: ProjectConfig,
    ) -> Result<Changed> {
        entries::project(&mut project)?;
        let mut transaction = self.control.begin().await?;
        let mut editor = Editor::new(self, &mut transaction, tenant.actor(), None);
        editor.take_turn().await?;
        let projects = read(editor.connection, tenant.id()).await?;
        let stored =
            id.map(|id| projects.iter().find(|stored| stored.id == id).ok_or_else(not_found)).transpose()?;
        require_room(projects.len() + usize::from(stored.is_none()))?;
        let renames_default =
            stored.is_some_and(|stored| stored.settings.name == DEFAULT && project.name != DEFAULT);
        require(!renames_default, "The default project keeps its name.")?;
        if !tenant.is_staff() && project.critical != stored.is_some_and(|stored| stored.settings.critical) {
            return Err(Error::Forbidden(
                "Only the platform's operators decide which projects are critical.".into(),
            ));
        }
        let id = write(&mut editor, (tenant.id(), tenant.slug()), stored, &project).await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }

    /// Only one that never had a key or any usage, since both name it for ever.
    pub async fn delete_project(
        &self,
        tenant: &TenantAccess<can::ManageTenants>,
        id: Uuid,
    ) -> Result<Changed> {
        const IN_USE: &str =
            "A project that has had keys or usage cannot be deleted. Revoke its keys instead.";
        let mut transaction = self.control.begin().await?;
        let (name, used): (String, bool) = sqlx::query_as(
            "DELETE FROM projects WHERE tenant_id = $1 AND id = $2 RETURNING name, EXISTS (SELECT FROM spend_days WHERE scope_id = $2)",
        )
        .bind(tenant.id())
        .bind(id)
        .fetch_optional(&mut *transaction)
        .await
        .map_err(check::conflict(IN_USE))?
        .ok_or_else(not_found)?;
        if used || name == DEFAULT {
            return Err(Error::Conflict(
                if used { IN_USE } else { "The default project cannot be deleted." }.into(),
            ));
        }
        let entry = tenant.entry(
            AuditTopic::Tenant,
            "delete_project",
            format!("deleted the project {}/{name}", tenant.slug()),
        );
        entry.object(id).record(&mut transaction, tenant.actor()).await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }
}
