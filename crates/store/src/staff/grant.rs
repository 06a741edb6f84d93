//! Proof of permission, as types. A token becomes [`Staff`], and only the permission check makes that a [`Grant`].

use std::marker::PhantomData;
use std::ops::Deref;

use bulkhead_api::audit::{ActorKind, AuditTopic};
use bulkhead_api::{Permission, Right, Role, can};
use bulkhead_domain::catalog::TenantRole;
use bulkhead_domain::limits::Level;
use chrono::{DateTime, Utc};
use serde::Deserialize;
use uuid::Uuid;

use crate::audit::{Actor, Entry};
use crate::rows::select;
use crate::vault::sha256;
use crate::{Error, Result, Store, TenantContext};

/// A signed-in member of staff, in one request.
#[derive(Clone)]
pub struct Staff {
    pub(super) identity: Identity,
    pub(super) token_digest: [u8; 32],
    actor: Actor,
}

#[derive(Clone, Deserialize)]
pub(super) struct Identity {
    pub id: Uuid,
    pub email: String,
    pub name: String,
    pub roles: Vec<Role>,
    pub expires_at: Option<DateTime<Utc>>,
}

impl Staff {
    pub fn grant<P: Right>(&self) -> Result<Grant<P>> {
        if !self.may(P::PERMISSION) {
            let roles: Vec<_> = P::PERMISSION.roles().iter().map(|role| role.as_str()).collect();
            return Err(Error::Forbidden(format!("This needs the role {}.", roles.join(" or "))));
        }
        Ok(Grant { staff: self.clone(), right: PhantomData })
    }

    pub(crate) fn may(&self, permission: Permission) -> bool {
        permission.is_held_by(&self.identity.roles)
    }

    pub(crate) fn staff_id(&self) -> Uuid {
        self.identity.id
    }

    pub(crate) fn actor(&self) -> &Actor {
        &self.actor
    }

    /// For lists of requests: an approver sees everyone's, and others only their own.
    pub(crate) fn own_only(&self) -> Option<Uuid> {
        (!self.may(Permission::Approve)).then_some(self.staff_id())
    }
}

/// A member of staff who has the permission `P`.
pub struct Grant<P> {
    staff: Staff,
    right: PhantomData<P>,
}

impl<P> Deref for Grant<P> {
    type Target = Staff;

    fn deref(&self) -> &Staff {
        &self.staff
    }
}

/// Someone who has the permission `P` over one tenant: a member of staff, or the tenant's own administrator.
pub struct TenantAccess<P> {
    id: Uuid,
    slug: String,
    actor: Actor,
    right: PhantomData<P>,
}

impl<P> TenantAccess<P> {
    /// Only for a permission that has been checked, now or when an approval was asked for.
    pub(super) fn new(id: Uuid, slug: String, actor: Actor) -> Self {
        Self { id, slug, actor, right: PhantomData }
    }

    pub(crate) fn id(&self) -> Uuid {
        self.id
    }

    pub(crate) fn slug(&self) -> &str {
        &self.slug
    }

    pub(crate) fn actor(&self) -> &Actor {
        &self.actor
    }

    pub(crate) fn is_staff(&self) -> bool {
        self.actor.staff_id().is_some()
    }

    pub(crate) fn entry(&self, topic: AuditTopic, action: &str, summary: String) -> Entry {
        Entry::new(topic, action, summary).tenant(self.id, &self.slug)
    }
}

/// The permissions that a tenant's own administrator has over it.
pub trait Delegated: Right {}
impl Delegated for can::ViewDirectory {}
impl Delegated for can::ManageTenants {}
impl Delegated for can::RevokeKeys {}

impl<P: Delegated> TenantAccess<P> {
    /// Refuses a caller who is not an administrator. What they do is audited as the tenant's own act.
    pub fn of_administrator(context: &TenantContext) -> Result<Self> {
        if context.role() != TenantRole::Admin {
            return Err(Error::Forbidden("This needs a credential with the role admin.".into()));
        }
        let slug = context.name_at(Level::Tenant);
        let name = match context.user_id() {
            Some(_) => format!("{} of {slug}", context.name_at(Level::User)),
            None => format!("An administrator of {slug}"),
        };
        let actor = Actor::new(
            ActorKind::Tenant,
            context.user_id().or(context.key_id()),
            name,
            Some(context.request_id()),
        );
        Ok(Self::new(context.tenant_id(), slug.to_owned(), actor))
    }
}

impl Store {
    /// Roles are read afresh for each request, so a change to an account applies at once.
    pub async fn authenticate_staff(&self, token: &str, request_id: Uuid) -> Result<Staff> {
        let token_digest = sha256(token.as_bytes());
        let identity: Identity = select(
            "SELECT id, email, name, roles, expires_at FROM staff_tokens JOIN staff ON id = staff_id
             WHERE digest = $1 AND NOT disabled AND coalesce(expires_at > now(), true)",
        )
        .bind(token_digest)
        .optional(&self.control)
        .await?
        .ok_or_else(|| {
            Error::Unauthenticated("The token is unknown or has expired. Sign in again.".into())
        })?;
        let actor = Actor::new(ActorKind::Staff, Some(identity.id), &identity.name, Some(request_id));
        Ok(Staff { identity, token_digest, actor })
    }

    pub async fn tenant_access<P>(&self, grant: &Grant<P>, slug: &str) -> Result<TenantAccess<P>> {
        Ok(TenantAccess::new(self.tenant_id(slug).await?, slug.to_owned(), grant.actor().clone()))
    }

    /// For a list's `tenant` filter. A slug that names nobody is an error, never an unfiltered list.
    pub(crate) async fn tenant_filter(&self, slug: Option<&str>) -> Result<Option<Uuid>> {
        match slug {
            Some(slug) => Ok(Some(self.tenant_id(slug).await?)),
            None => Ok(None),
        }
    }

    async fn tenant_id(&self, slug: &str) -> Result<Uuid> {
        let id = sqlx::query_scalar("SELECT id FROM tenants WHERE slug = $1").bind(slug);
        id.fetch_optional(&self.control).await?.ok_or_else(|| Error::NotFound(format!("The tenant {slug:?}")))
    }
}
