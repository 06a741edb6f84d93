//! Whose content a repository reaches. Made from a verified context, or for a break-glass read.

use std::sync::Arc;

use uuid::Uuid;

use super::files::Files;
use super::{Access, Visit};
use crate::vault::DataKeys;
use crate::{Result, Store};

pub(super) struct Scope {
    pub store: Store,
    pub tenant: Uuid,
    /// `None` for staff, who read across workspaces and cannot write.
    pub workspace: Option<Uuid>,
    pub keys: Arc<DataKeys>,
}

impl Scope {
    pub(super) async fn enter(&self, access: Access) -> Result<Visit> {
        self.store.enter_home(self.tenant, if self.workspace.is_some() { access } else { Access::Read }).await
    }
}

impl Store {
    /// Every file of the tenant, in read-only transactions. The caller must first have put the read on record.
    pub(crate) async fn files_for_break_glass(&self, tenant: Uuid) -> Result<Files> {
        let keys = Arc::new(self.vault.data_keys(&mut *self.control.acquire().await?, tenant).await?);
        Ok(Files(Arc::new(Scope { store: self.clone(), tenant, workspace: None, keys })))
    }
}
