//! Whose content a repository reaches. Made from a verified context or a claimed job, or for a break-glass read.

use std::sync::Arc;

use bulkhead_domain::catalog::Feature;
use sqlx::PgConnection;
use uuid::Uuid;

use super::files::Files;
use super::{Access, Visit};
use crate::vault::DataKeys;
use crate::{Result, Store, TenantContext};

enum Authority {
    /// Reads and writes one workspace.
    Tenant(TenantContext),
    /// A claimed job, in its workspace; or with none a break-glass session, which reads them all and cannot write.
    Platform { tenant: Uuid, workspace: Option<Uuid>, keys: DataKeys },
}

pub(crate) struct Scope {
    store: Store,
    authority: Authority,
}

impl Scope {
    pub(crate) fn of(store: &Store, context: &TenantContext) -> Arc<Self> {
        Arc::new(Self { store: store.clone(), authority: Authority::Tenant(context.clone()) })
    }

    pub(super) async fn without_caller(
        store: &Store,
        control: &mut PgConnection,
        tenant: Uuid,
        workspace: Option<Uuid>,
    ) -> Result<Arc<Self>> {
        let keys = store.vault.data_keys(control, tenant).await?;
        Ok(Arc::new(Self {
            store: store.clone(),
            authority: Authority::Platform { tenant, workspace, keys },
        }))
    }

    pub(crate) fn tenant(&self) -> Uuid {
        match &self.authority {
            Authority::Tenant(context) => context.tenant_id(),
            Authority::Platform { tenant, .. } => *tenant,
        }
    }

    pub(crate) fn workspace(&self) -> Option<Uuid> {
        match &self.authority {
            Authority::Tenant(context) => Some(context.workspace_id()),
            Authority::Platform { workspace, .. } => *workspace,
        }
    }

    pub(crate) fn keys(&self) -> &DataKeys {
        match &self.authority {
            Authority::Tenant(context) => context.data_keys(),
            Authority::Platform { keys, .. } => keys,
        }
    }

    pub(crate) async fn enter(&self, access: Access) -> Result<Visit> {
        self.store
            .enter_home(self.tenant(), if self.workspace().is_some() { access } else { Access::Read })
            .await
    }
}

impl Store {
    /// The files of the caller's workspace.
    pub fn files(&self, context: &TenantContext) -> Result<Files> {
        context.require(Feature::Files)?;
        Ok(Files(Scope::of(self, context)))
    }

    /// Every file of the tenant, in read-only transactions. The caller must put each read on record before showing it.
    pub(crate) async fn files_for_break_glass(&self, tenant: Uuid) -> Result<Files> {
        Ok(Files(Scope::without_caller(self, &mut *self.control.acquire().await?, tenant, None).await?))
    }
}
