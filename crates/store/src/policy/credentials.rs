//! Turns an API key or a JWT into a [`TenantContext`].

use std::sync::Arc;

use bulkhead_domain::catalog::TenantStatus;
use chrono::Utc;
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::{Policy, Snapshot, TenantPolicy};
use crate::context::{Identity, names};
use crate::vault::sha256;
use crate::{Error, Result, TenantContext};

/// What the caller says it is acting for, by name or id. It chooses among what the credential allows, and never adds to it.
#[derive(Clone, Copy, Default)]
pub struct Selection<'a> {
    pub tenant: Option<&'a str>,
    pub workspace: Option<&'a str>,
    pub project: Option<&'a str>,
}

/// A refused credential and, when it was genuine, whose it was.
#[derive(Debug)]
pub struct Denied {
    pub error: Error,
    pub holder: Option<(Uuid, Identity)>,
}

impl From<Error> for Denied {
    fn from(error: Error) -> Self {
        Self { error, holder: None }
    }
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    /// One audience, or a list.
    #[serde(default)]
    aud: Value,
}

fn unauthenticated(why: &str) -> Error {
    Error::Unauthenticated(why.to_owned())
}

impl Policy {
    pub async fn authenticate(
        &self,
        credential: &str,
        selection: Selection<'_>,
        request_id: Uuid,
    ) -> Result<TenantContext, Denied> {
        let (tenant, identity) = match credential.strip_prefix("bh_") {
            Some(rest) => self.identify_key(credential, rest).await?,
            None => self.identify_token(credential, selection).await?,
        };
        let context = self
            .resume(tenant, identity, request_id)
            .and_then(|context| context.confirm(selection).map(|()| context));
        context.map_err(|error| Denied { error, holder: Some((tenant, identity)) })
    }

    /// The same caller and request under the policy as it is now.
    pub fn recheck(&self, context: &TenantContext) -> Result<TenantContext> {
        self.resume(context.tenant_id(), context.identity(), context.request_id())
    }

    /// Checks that an identity which was proven earlier still stands.
    pub(crate) fn resume(&self, tenant: Uuid, identity: Identity, request_id: Uuid) -> Result<TenantContext> {
        let snapshot = self.current()?;
        let gone = || unauthenticated("The credential is no longer valid.");
        let policy = snapshot.tenants.get(&tenant).ok_or_else(gone)?;
        let settings = &policy.settings;
        let workspace = settings.projects.get(&identity.project_id).ok_or_else(gone)?.workspace_id;
        let mut role = None;
        if let Some(key) = identity.key_id {
            let key = settings.keys.get(&key).ok_or_else(gone)?;
            if key.revoked_at.is_some() {
                return Err(unauthenticated("This API key was revoked."));
            }
            if key.expires_at.is_some_and(|expiry| expiry <= Utc::now()) {
                return Err(unauthenticated("This API key has expired."));
            }
            role = Some(key.role);
        } else if settings.issuer.is_none() {
            return Err(gone());
        }
        if let Some(user) = identity.user_id {
            let member = settings.users.get(&user).and_then(|user| user.roles.get(&workspace));
            let member = *member
                .ok_or_else(|| Error::Forbidden("This user is not a member of the workspace.".into()))?;
            role = Some(role.map_or(member, |of_key| of_key.min(member)));
        }
        if settings.status != TenantStatus::Active {
            return Err(Error::Forbidden("This organisation is suspended. Contact support.".into()));
        }
        let plan = settings
            .plan_id
            .map(|plan| snapshot.catalog.plans.get(&plan).cloned().ok_or_else(gone))
            .transpose()?;
        Ok(TenantContext::new(
            request_id,
            identity,
            role.ok_or_else(gone)?,
            policy.clone(),
            plan,
            snapshot.catalog.clone(),
        ))
    }

    /// Looks twice, so that a credential made a moment ago works at once.
    async fn find<T>(&self, look: impl Fn(&Snapshot) -> Option<T>) -> Result<Option<T>> {
        if let Some(found) = look(&*self.current()?) {
            return Ok(Some(found));
        }
        self.catch_up().await;
        Ok(look(&*self.current()?))
    }

    async fn identify_key(&self, secret: &str, after_prefix: &str) -> Result<(Uuid, Identity)> {
        if after_prefix.split('_').next() != Some(&self.store.installation.environment) {
            let here = &self.store.installation.environment;
            return Err(unauthenticated(&format!("This API key is not for this environment ({here}).")));
        }
        let digest = sha256(secret.as_bytes());
        let found = self.find(|snapshot| {
            let (tenant, id) = *snapshot.keys.get(&digest)?;
            let key = snapshot.tenants.get(&tenant)?.settings.keys.get(&id)?;
            Some((tenant, Identity { key_id: Some(id), user_id: key.user_id, project_id: key.project_id }))
        });
        found.await?.ok_or_else(|| unauthenticated("Incorrect API key."))
    }

    async fn identify_token(&self, token: &str, selection: Selection<'_>) -> Result<(Uuid, Identity)> {
        // Unverified, the claims only say whose keys to check the signature against.
        let claims = jsonwebtoken::dangerous::insecure_decode::<Claims>(token);
        let Claims { iss, sub, aud } = claims.map_err(|_| unauthenticated("Incorrect API key."))?.claims;
        let subject = (iss, sub);
        let candidates = self.find(|snapshot| {
            let known = snapshot.subjects.get(&subject)?.iter();
            let chosen: Vec<(Arc<TenantPolicy>, Uuid)> = known
                .filter_map(|(tenant, user)| Some((snapshot.tenants.get(tenant)?.clone(), *user)))
                .filter(|(tenant, _)| {
                    selection.tenant.is_none_or(|name| names(name, tenant.settings.id, &tenant.settings.slug))
                })
                .collect();
            (!chosen.is_empty()).then_some(chosen)
        });

        let mut candidates = candidates.await?.unwrap_or_default();
        // A tenant that the token is not addressed to must not delay it, or fail it with an unreachable key set.
        let audiences = aud.as_array().map_or(std::slice::from_ref(&aud), Vec::as_slice);
        let is_addressed = |(tenant, _): &(Arc<TenantPolicy>, Uuid)| {
            tenant
                .settings
                .issuer
                .as_ref()
                .is_some_and(|issuer| audiences.iter().any(|aud| *aud == issuer.audience))
        };
        if candidates.iter().any(is_addressed) {
            candidates.retain(is_addressed);
        }

        let mut verified = Vec::new();
        let mut failure = None;
        for (tenant, user) in candidates {
            let Some(issuer) = &tenant.settings.issuer else { continue };
            match self.key_sets.verify(token, issuer).await {
                Ok(()) => verified.push((tenant, user)),
                Err(error) => failure = Some(error),
            }
        }
        match (&verified[..], failure) {
            // An unreachable issuer might have vouched for another organisation, so the choice is not ours to make.
            (_, Some(error @ Error::Unavailable(_))) | ([], Some(error)) => Err(error),
            ([], None) => Err(super::jwks::rejected()),
            ([(tenant, user)], _) => {
                let project_id = choose_project(tenant, *user, selection)?;
                Ok((tenant.settings.id, Identity { key_id: None, user_id: Some(*user), project_id }))
            }
            _ => Err(Error::Invalid(
                "You belong to several organisations. Name one in the x-bulkhead-tenant header.".into(),
            )),
        }
    }
}

/// The project named, else the user's only one, else the one called "default".
fn choose_project(tenant: &TenantPolicy, user: Uuid, selection: Selection<'_>) -> Result<Uuid> {
    let settings = &tenant.settings;
    let open = settings.projects.iter().filter(|(id, project)| {
        let workspace = project.workspace_id;
        settings.users[&user].roles.contains_key(&workspace)
            && selection.workspace.is_none_or(|name| names(name, workspace, &settings.workspaces[&workspace]))
            && selection.project.is_none_or(|name| names(name, **id, &project.name))
    });
    match open.collect::<Vec<_>>()[..] {
        [] => Err(Error::Forbidden(
            "You have no access to that workspace or project, or the workspace has no project.".into(),
        )),
        [(id, _)] => Ok(*id),
        ref several => {
            several.iter().find(|(_, project)| project.name == "default").map(|(id, _)| **id).ok_or_else(
                || {
                    Error::Invalid(
                        "You can use several projects. Name one in the x-bulkhead-project header.".into(),
                    )
                },
            )
        }
    }
}
