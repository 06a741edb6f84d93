//! One box for any pasted id, key or name.

use bulkhead_api::requests::{Search, SearchHit};
use bulkhead_api::{Permission, can};
use uuid::Uuid;

use crate::rows::select;
use crate::staff::Grant;
use crate::vault::sha256;
use crate::{Result, Store, check};

const TEXT_MAX: usize = 2000;
const HITS_OF_A_KIND_MAX: i64 = 8;
const UUID_LENGTH: usize = 36;

/// `$1` the words, `$2` an id among them, `$3` their digest, `$4` whether requests may be shown, `$5` whose approvals, `$6` a limit.
const HITS: &str = "
    SELECT kind, hit.id, title, detail, slug AS tenant FROM (
        (SELECT 1 AS rank, 'tenant' AS kind, id, name AS title, slug AS detail, id AS tenant_id FROM tenants
         WHERE id = $2 OR strpos(slug, $1) > 0 OR strpos(lower(name), $1) > 0 ORDER BY slug <> $1, NOT starts_with(slug, $1), name LIMIT $6)
        UNION ALL SELECT 0, 'request', id, 'Request to ' || model, outcome, tenant_id FROM ledger WHERE $4 AND id = $2 AND kind = 'call'
        UNION ALL SELECT 0, 'request', id, 'Refused request', code, tenant_id FROM refusals WHERE $4 AND id = $2
        UNION ALL SELECT 0, 'migration', id, 'Migration to ' || (destination ->> 'tier'), state, tenant_id FROM migrations WHERE id = $2
        UNION ALL SELECT 0, CASE kind WHEN 'break_glass' THEN kind ELSE 'approval' END, id, 'Request to ' || summary, state, tenant_id
                  FROM approval_states WHERE id = $2 AND ($5 IS NULL OR requested_by = $5)
        UNION ALL (SELECT 2, 'key', id, name, prefix || CASE WHEN revoked_at IS NULL THEN '' ELSE ', revoked' END, tenant_id FROM api_keys
                   WHERE id = $2 OR digest = $3 OR starts_with($1, prefix) OR (length($1) >= 4 AND strpos(prefix, $1) > 0) OR lower(name) = $1
                   ORDER BY digest <> $3, id DESC LIMIT $6)
        UNION ALL (SELECT 3, 'project', id, name, 'Project', tenant_id FROM projects
                   WHERE id = $2 OR (name <> 'default' AND strpos(lower(name), $1) > 0) ORDER BY name LIMIT $6)
        UNION ALL (SELECT 4, 'workspace', id, name, 'Workspace', tenant_id FROM workspaces
                   WHERE id = $2 OR (name <> 'default' AND strpos(lower(name), $1) > 0) ORDER BY name LIMIT $6)
        UNION ALL (SELECT 5, 'user', id, subject, 'User', tenant_id FROM users WHERE id = $2 OR strpos(lower(subject), $1) > 0 ORDER BY subject LIMIT $6)
        UNION ALL (SELECT 6, 'model', id, name, 'Model', NULL FROM models WHERE id = $2 OR strpos(lower(name), $1) > 0 ORDER BY name LIMIT $6)
        UNION ALL (SELECT 7, 'provider', id, name, 'Provider', NULL FROM providers WHERE id = $2 OR strpos(lower(name), $1) > 0 ORDER BY name LIMIT $6)
    ) hit LEFT JOIN tenants ON tenants.id = tenant_id ORDER BY rank, slug IS DISTINCT FROM $1, NOT starts_with(lower(title), $1), title";

impl Store {
    pub async fn search(&self, grant: &Grant<can::ViewTenants>, search: &Search) -> Result<Vec<SearchHit>> {
        let text = search.text.trim().trim_matches(['"', '\'', '…', '*', '.']);
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let text = check::text("text", text, TEXT_MAX)?;
        select(HITS)
            .bind(text.to_lowercase())
            .bind(id_within(text))
            .bind(sha256(text.as_bytes()))
            .bind(grant.may(Permission::ViewRequests))
            .bind(grant.own_only())
            .bind(HITS_OF_A_KIND_MAX)
            .all(&self.control)
            .await
    }
}

/// People paste a whole header or error message as often as the id alone.
fn id_within(text: &str) -> Option<Uuid> {
    Uuid::try_parse(text)
        .ok()
        .or_else(|| text.as_bytes().windows(UUID_LENGTH).find_map(|part| Uuid::try_parse_ascii(part).ok()))
}
