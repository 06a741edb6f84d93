//! Every kind of change that needs a second person, and how each is carried out once they agree.

use bulkhead_api::Role;
use bulkhead_api::approvals::ApprovalKind;
use bulkhead_api::config::{Config, ConfigChange};
use bulkhead_api::keys::TokenIssuer;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use uuid::Uuid;

use super::approvals::Locked;
use super::{TenantAccess, accounts};
use crate::audit::Actor;
use crate::config::{self, KeyOrder, Member};
use crate::{Error, Result, Store};

#[derive(Serialize, Deserialize)]
pub(crate) enum Proposal {
    BreakGlass,
    Migration,
    Server,
    Key(KeyOrder),
    TokenIssuer(TokenIssuer),
    Membership(Member),
    Configuration { config: Box<Config>, changes: Vec<ConfigChange> },
    Roles { account: Uuid, roles: Vec<Role> },
    PasswordReset { account: Uuid, hash: String },
}

impl Proposal {
    pub(super) fn kind(&self) -> ApprovalKind {
        match self {
            Self::BreakGlass => ApprovalKind::BreakGlass,
            Self::Migration => ApprovalKind::Migration,
            Self::Server => ApprovalKind::Server,
            Self::Key(_) => ApprovalKind::Key,
            Self::TokenIssuer(_) => ApprovalKind::TokenIssuer,
            Self::Membership(_) => ApprovalKind::Membership,
            Self::Configuration { .. } => ApprovalKind::Configuration,
            Self::Roles { .. } => ApprovalKind::Roles,
            Self::PasswordReset { .. } => ApprovalKind::PasswordReset,
        }
    }

    pub(super) fn account(&self) -> Option<Uuid> {
        match self {
            Self::Roles { account, .. } | Self::PasswordReset { account, .. } => Some(*account),
            _ => None,
        }
    }

    /// Runs in the approver's transaction. The change is recorded as its requester's.
    pub(super) async fn carry_out(
        self,
        store: &Store,
        connection: &mut PgConnection,
        approval: &Locked,
        requester: &Actor,
    ) -> Result<()> {
        let reason = approval.approval.reason.as_deref();
        let tenant = || {
            let (id, slug) =
                approval.tenant().ok_or_else(|| Error::Internal("the approval names no tenant".into()))?;
            Ok::<_, Error>(TenantAccess::new(id, slug, requester.clone()))
        };
        match self {
            // Each of these goes ahead when its owner next looks at the approval's state.
            Self::BreakGlass | Self::Migration | Self::Server | Self::Key(_) => Ok(()),
            Self::TokenIssuer(issuer) => {
                config::write_token_issuer(connection, &tenant()?, &issuer, reason).await
            }
            Self::Membership(member) => {
                config::write_membership(connection, &tenant()?, &member, reason).await
            }
            Self::Configuration { config, changes } => {
                config::apply_approved(store, connection, requester, &config, &changes, reason).await
            }
            Self::Roles { account, roles } => {
                accounts::add_roles(connection, requester, account, &roles, reason).await
            }
            Self::PasswordReset { account, hash } => {
                accounts::write_password(connection, requester, account, &hash, reason).await
            }
        }
    }

    pub(super) fn seal(&self, store: &Store, approval: Uuid) -> Vec<u8> {
        store.vault.seal(&context(approval), serde_json::json!(self).to_string().as_bytes())
    }

    pub(super) fn open(store: &Store, approval: Uuid, sealed: &[u8]) -> Result<Self> {
        serde_json::from_slice(&store.vault.open(&context(approval), sealed)?)
            .map_err(|_| Error::Internal(format!("cannot read the {}", context(approval))))
    }
}

fn context(approval: Uuid) -> String {
    format!("proposal of approval {approval}")
}
