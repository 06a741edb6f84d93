//! Workspaces: the groups of projects and people, inside a tenant, that share content.

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::directory::Workspace;
use bulkhead_api::{Changed, can};
use serde_json::json;
use sqlx::PgConnection;
use uuid::Uuid;

use super::DEFAULT;
use super::entries::require;
use crate::rows::select;
use crate::staff::TenantAccess;
use crate::{Error, Result, Store, check};

const WORKSPACES_MAX: i64 = 1000;

fn taken(name: &str) -> impl FnOnce(sqlx::Error) -> Error + use<> {
    check::conflict(format!("There is already a workspace named {name}."))
}

async fn add(connection: &mut PgConnection, tenant: Uuid, name: &str) -> Result<Uuid> {
    let id = Uuid::now_v7();
    let added = sqlx::query("INSERT INTO workspaces (tenant_id, id, name) SELECT $1, $2, $3 WHERE (SELECT count(*) FROM workspaces WHERE tenant_id = $1) < $4")
        .bind(tenant)
        .bind(id)
        .bind(name)
        .bind(WORKSPACES_MAX)
        .execute(connection)
        .await
        .map_err(taken(name))?;
    require(added.rows_affected() == 1, format!("A tenant has at most {WORKSPACES_MAX} workspaces."))?;
    Ok(id)
}

pub(super) async fn find_or_add(connection: &mut PgConnection, tenant: Uuid, name: &str) -> Result<Uuid> {
    let found = sqlx::query_scalar("SELECT id FROM workspaces WHERE tenant_id = $1 AND name = $2")
        .bind(tenant)
        .bind(name);
    match found.fetch_optional(&mut *connection).await? {
        Some(id) => Ok(id),
        None => add(connection, tenant, name).await,
    }
}

/// Locks the workspace and gives its name.
pub(super) async fn lock(connection: &mut PgConnection, tenant: Uuid, id: Uuid) -> Result<String> {
    let name =
        sqlx::query_scalar("SELECT name FROM workspaces WHERE tenant_id = $1 AND id = $2 FOR NO KEY UPDATE");
    name.bind(tenant)
        .bind(id)
        .fetch_optional(connection)
        .await?
        .ok_or_else(|| Error::NotFound("The workspace".into()))
}

impl Store {
    pub async fn workspaces(&self, tenant: &TenantAccess<can::ViewDirectory>) -> Result<Vec<Workspace>> {
        select(
            "SELECT id, name, (SELECT count(*) FROM memberships WHERE tenant_id = $1 AND workspace_id = w.id) AS members,
                    array(SELECT to_jsonb(p) FROM projects p WHERE tenant_id = $1 AND workspace_id = w.id ORDER BY name <> $2, name) AS projects
             FROM workspaces w WHERE tenant_id = $1 ORDER BY name <> $2, name",
        )
        .bind(tenant.id())
        .bind(DEFAULT)
        .all(&self.control)
        .await
    }

    pub async fn create_workspace(
        &self,
        tenant: &TenantAccess<can::ManageTenants>,
        name: &str,
    ) -> Result<Changed> {
        let name = check::name("name", name)?;
        let mut transaction = self.control.begin().await?;
        let id = add(&mut transaction, tenant.id(), name).await?;
        let entry = tenant.entry(
            AuditTopic::Tenant,
            "create_workspace",
            format!("created the workspace {}/{name}", tenant.slug()),
        );
        entry.object(id).record(&mut transaction, tenant.actor()).await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }

    pub async fn rename_workspace(
        &self,
        tenant: &TenantAccess<can::ManageTenants>,
        id: Uuid,
        name: &str,
    ) -> Result<Changed> {
        let name = check::name("name", name)?;
        let mut transaction = self.control.begin().await?;
        let before = lock(&mut transaction, tenant.id(), id).await?;
        if before != name {
            require(before != DEFAULT, "The default workspace keeps its name.")?;
            let update = sqlx::query("UPDATE workspaces SET name = $2 WHERE id = $1").bind(id).bind(name);
            update.execute(&mut *transaction).await.map_err(taken(name))?;
            let summary = format!("renamed the workspace {}/{before} to {name}", tenant.slug());
            let entry = tenant.entry(AuditTopic::Tenant, "rename_workspace", summary).object(id);
            entry
                .change(json!({ "name": before }), json!({ "name": name }))
                .record(&mut transaction, tenant.actor())
                .await?;
        }
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }

    pub async fn delete_workspace(
        &self,
        tenant: &TenantAccess<can::ManageTenants>,
        id: Uuid,
    ) -> Result<Changed> {
        let mut transaction = self.control.begin().await?;
        let name = lock(&mut transaction, tenant.id(), id).await?;
        (sqlx::query("DELETE FROM workspaces WHERE id = $1").bind(id).execute(&mut *transaction).await)
            .map_err(check::conflict(format!("The workspace {name} still has projects or members.")))?;
        let entry = tenant.entry(
            AuditTopic::Tenant,
            "delete_workspace",
            format!("deleted the workspace {}/{name}", tenant.slug()),
        );
        entry.object(id).record(&mut transaction, tenant.actor()).await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }
}
