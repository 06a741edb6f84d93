//! One tenant's half of the policy.

use std::collections::HashMap;

use bulkhead_domain::Money;
use bulkhead_domain::catalog::{TenantRole, TenantStatus};
use bulkhead_domain::limits::{LimitKind, Limits};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::Deserialize;
use sqlx::PgConnection;
use sqlx::types::Json;
use uuid::Uuid;

use crate::Result;
use crate::vault::{DataKeys, Secret, Vault};

pub(crate) struct TenantPolicy {
    pub version: i64,
    pub settings: Settings,
    pub data_keys: DataKeys,
    /// Keeps the tenant's prompts apart in providers' caches.
    pub cache_salt: String,
    /// By provider.
    pub own_keys: HashMap<Uuid, OwnKey>,
}

#[derive(Deserialize)]
pub(crate) struct Settings {
    pub id: Uuid,
    pub slug: String,
    pub status: TenantStatus,
    pub time_zone: Tz,
    pub plan_id: Option<Uuid>,
    pub region: Option<String>,
    pub allowed_providers: Option<Vec<String>>,
    pub limits: Limits,
    pub workspaces: HashMap<Uuid, String>,
    pub projects: HashMap<Uuid, Project>,
    pub users: HashMap<Uuid, User>,
    pub keys: HashMap<Uuid, Key>,
    pub issuer: Option<Issuer>,
    pub increases: Vec<Increase>,
}

#[derive(Deserialize)]
pub(crate) struct Project {
    pub workspace_id: Uuid,
    pub name: String,
    pub limits: Limits,
    pub critical: bool,
}

#[derive(Deserialize)]
pub(crate) struct User {
    pub subject: String,
    pub limits: Limits,
    /// By workspace.
    pub roles: HashMap<Uuid, TenantRole>,
}

#[derive(Deserialize)]
pub(crate) struct Key {
    pub project_id: Uuid,
    pub user_id: Option<Uuid>,
    pub role: TenantRole,
    #[serde(deserialize_with = "hex::deserialize")]
    pub digest: [u8; 32],
    pub expires_at: Option<DateTime<Utc>>,
    pub revoked_at: Option<DateTime<Utc>>,
}

#[derive(Deserialize)]
pub(crate) struct Issuer {
    pub issuer: String,
    pub audience: String,
    pub jwks_url: String,
}

#[derive(Deserialize)]
pub(crate) struct Increase {
    pub scope_id: Uuid,
    pub kind: LimitKind,
    pub amount: Money,
    pub expires_at: DateTime<Utc>,
}

pub(crate) struct OwnKey {
    pub id: Uuid,
    pub region: Option<String>,
    pub secret: Secret,
}

#[derive(Deserialize)]
struct Hex(#[serde(deserialize_with = "hex::deserialize")] Vec<u8>);

#[derive(Deserialize)]
struct Stored {
    settings: Settings,
    data_keys: Vec<(i32, Hex)>,
    own_keys: Vec<(Uuid, Uuid, Option<String>, Hex)>,
}

const CHANGED_SINCE: &str = "
SELECT v.tenant_id, v.version, jsonb_build_object(
    'settings', to_jsonb(t) || jsonb_build_object(
        'workspaces', (SELECT coalesce(jsonb_object_agg(id, name), '{}') FROM workspaces WHERE tenant_id = t.id),
        'projects', (SELECT coalesce(jsonb_object_agg(id, p), '{}') FROM projects p WHERE tenant_id = t.id),
        'users', (SELECT coalesce(jsonb_object_agg(id, jsonb_build_object('subject', subject, 'limits', limits, 'roles',
                             (SELECT coalesce(jsonb_object_agg(workspace_id, role), '{}')
                              FROM memberships m WHERE m.tenant_id = t.id AND m.user_id = u.id))), '{}')
                  FROM users u WHERE tenant_id = t.id),
        'keys', (SELECT coalesce(jsonb_object_agg(id, to_jsonb(k) || jsonb_build_object('digest', encode(digest, 'hex'))), '{}')
                 FROM api_keys k WHERE tenant_id = t.id),
        'issuer', (SELECT to_jsonb(i) FROM token_issuers i WHERE tenant_id = t.id),
        'increases', ARRAY(SELECT to_jsonb(i) || jsonb_build_object('amount', amount::text)
                           FROM limit_increases i WHERE tenant_id = t.id AND expires_at > now())),
    'data_keys', ARRAY(SELECT jsonb_build_array(version, encode(wrapped, 'hex')) FROM data_keys WHERE tenant_id = t.id),
    'own_keys', ARRAY(SELECT jsonb_build_array(provider_id, id, region, encode(secret, 'hex'))
                      FROM provider_keys WHERE tenant_id = t.id))
FROM tenant_versions v LEFT JOIN tenants t ON t.id = v.tenant_id
WHERE v.version > $1";

impl TenantPolicy {
    /// The tenants changed since `version`. One whose policy is gone or unreadable comes back as `None`, and is refused.
    pub(crate) async fn changed_since(
        connection: &mut PgConnection,
        vault: &Vault,
        version: i64,
    ) -> Result<Vec<(Uuid, Option<Self>)>> {
        let rows: Vec<(Uuid, i64, Json<Box<serde_json::value::RawValue>>)> =
            sqlx::query_as(CHANGED_SINCE).bind(version).fetch_all(connection).await?;
        let changed = rows.into_iter().map(|(tenant, version, stored)| {
            let policy = Self::open(vault, version, stored.get());
            (tenant, policy.inspect_err(|error| tracing::error!(%tenant, %error, "unusable policy")).ok())
        });
        Ok(changed.collect())
    }

    fn open(vault: &Vault, version: i64, stored: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let Stored { settings, data_keys, own_keys } = serde_json::from_str(stored)?;
        let wrapped = data_keys.into_iter().map(|(version, Hex(key))| (version, key));
        let data_keys = vault.unwrap_data_keys(settings.id, wrapped.collect())?;
        let own_keys = own_keys.into_iter().map(|(provider, id, region, Hex(sealed))| {
            let secret = data_keys.open_provider_key(provider, region.as_deref(), &sealed)?;
            Ok((provider, OwnKey { id, region, secret }))
        });
        let own_keys = own_keys.collect::<Result<_>>()?;
        Ok(Self {
            version,
            settings,
            cache_salt: data_keys.derive("prompt cache salt")?,
            data_keys,
            own_keys,
        })
    }
}
