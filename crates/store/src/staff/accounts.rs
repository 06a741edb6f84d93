//! Staff accounts. Whatever would put a privileged role into new hands waits for security.

use bulkhead_api::audit::{ActorKind, AuditTopic};
use bulkhead_api::staff::{Account, AccountAccess, NewAccount, PasswordReset};
use bulkhead_api::{Changed, Role, Sensitive, can};
use serde_json::{Value, json};
use sqlx::PgConnection;
use uuid::Uuid;

use super::approvals::{self, Proposal, Request};
use super::{Grant, break_glass, passwords, sign_in};
use crate::audit::{Actor, Entry};
use crate::rows::select;
use crate::vault::Secret;
use crate::{Error, Result, Store, check};

const ACCOUNTS: &str = "SELECT id, email, name, roles, disabled, created_at, last_signed_in_at FROM staff";

impl Store {
    pub async fn accounts(&self, _: &Grant<can::ViewStaff>) -> Result<Vec<Account>> {
        select(&format!("{ACCOUNTS} ORDER BY disabled, lower(name), id")).all(&self.control).await
    }

    /// For whoever holds the database's credentials, while nobody has the role.
    pub async fn create_first_account(
        &self,
        name: &str,
        email: &str,
        role: Role,
        password: &Sensitive,
    ) -> Result<Uuid> {
        if !role.is_privileged() {
            return Err(Error::Invalid(format!("An admin creates {role} accounts, in the console.")));
        }
        let hash = passwords::hash(password).await?;
        let mut transaction = self.control.begin().await?;
        sqlx::query("SELECT pg_advisory_xact_lock(hashtext('first account'))")
            .execute(&mut *transaction)
            .await?;
        let held =
            sqlx::query_scalar("SELECT EXISTS (SELECT FROM staff WHERE $1 = ANY (roles) AND NOT disabled)");
        if held.bind(role.as_str()).fetch_one(&mut *transaction).await? {
            return Err(Error::Conflict(format!(
                "Someone has the role {role} already. An admin adds more, in the console."
            )));
        }
        let actor = Actor::new(ActorKind::System, None, "The command line", None);
        let id = insert(&mut transaction, &actor, name, email, &[role], Some(hash)).await?;
        transaction.commit().await?;
        Ok(id)
    }

    /// A token that never expires, for a sandbox's invented person. The account is made if missing, with no password.
    pub async fn sandbox_token(&self, name: &str, email: &str, roles: &[Role]) -> Result<Secret> {
        let mut transaction = self.control.begin().await?;
        let known = sqlx::query_scalar("SELECT id FROM staff WHERE email = lower($1)").bind(email);
        let id = match known.fetch_optional(&mut *transaction).await? {
            Some(id) => id,
            None => insert(&mut transaction, &Actor::system(), name, email, roles, None).await?,
        };
        let token = sign_in::issue_token(&mut transaction, id, None).await?;
        transaction.commit().await?;
        Ok(token)
    }

    /// The account exists at once, with those of its roles that need no approval.
    pub async fn create_account(&self, grant: &Grant<can::ManageStaff>, new: &NewAccount) -> Result<Changed> {
        let reason = check::reason(new.reason.as_deref())?;
        let hash = passwords::hash(&new.password).await?;
        let (privileged, plain): (Vec<_>, Vec<_>) = new.roles.iter().partition(|role| role.is_privileged());
        let mut transaction = self.control.begin().await?;
        let id = insert(&mut transaction, grant.actor(), &new.name, &new.email, &plain, Some(hash)).await?;
        let account = lock(&mut transaction, id).await?;
        let approval = match roles_request(&account, distinct(&privileged), reason) {
            Some(request) => Some(request.submit(self, &mut transaction, grant.actor()).await?),
            None => None,
        };
        transaction.commit().await?;
        Ok(Changed { id, approval })
    }

    /// Privileged roles that the account does not hold now, or holds only while disabled, wait for approval.
    pub async fn set_account_access(
        &self,
        grant: &Grant<can::ManageStaff>,
        id: Uuid,
        wanted: &AccountAccess,
    ) -> Result<Changed> {
        let reason = check::reason(wanted.reason.as_deref())?;
        let mut transaction = self.control.begin().await?;
        let account = lock_another(&mut transaction, grant, id).await?;
        let held = |role: &Role| account.roles.contains(role) && (wanted.disabled || !account.disabled);
        let (waiting, at_once): (Vec<_>, Vec<_>) =
            distinct(&wanted.roles).into_iter().partition(|role| role.is_privileged() && !held(role));
        if wanted.disabled && !waiting.is_empty() {
            return Err(Error::Invalid(format!(
                "A disabled account cannot be given the role {}.",
                listed(&waiting)
            )));
        }
        approvals::withdraw_about(&mut transaction, id, grant.actor()).await?;
        write_access(&mut transaction, grant.actor(), &account, &at_once, wanted.disabled, reason).await?;
        let approval = match roles_request(&account, waiting, reason) {
            Some(request) => Some(request.submit(self, &mut transaction, grant.actor()).await?),
            None => None,
        };
        transaction.commit().await?;
        Ok(Changed { id, approval })
    }

    pub async fn reset_password(
        &self,
        grant: &Grant<can::ManageStaff>,
        id: Uuid,
        reset: &PasswordReset,
    ) -> Result<Changed> {
        let reason = check::reason(reset.reason.as_deref())?;
        let hash = passwords::hash(&reset.password).await?;
        let mut transaction = self.control.begin().await?;
        let account = lock_another(&mut transaction, grant, id).await?;
        let approval = if account.roles.iter().any(|role| role.is_privileged()) {
            let request = Request {
                details: vec![format!("The account has the role {}.", listed(&account.roles))],
                ..Request::new(
                    Proposal::PasswordReset { account: id, hash },
                    format!("reset the password of {}", label(&account)),
                    reason,
                )
            };
            Some(request.submit(self, &mut transaction, grant.actor()).await?)
        } else {
            // Otherwise a role asked for before the reset would go to whoever knows the new password.
            approvals::withdraw_about(&mut transaction, id, grant.actor()).await?;
            write_password(&mut transaction, grant.actor(), id, &hash, reason).await?;
            None
        };
        transaction.commit().await?;
        Ok(Changed { id, approval })
    }
}

fn distinct(roles: &[Role]) -> Vec<Role> {
    Role::ALL.iter().copied().filter(|role| roles.contains(role)).collect()
}

fn names(roles: &[Role]) -> Vec<&'static str> {
    distinct(roles).into_iter().map(Role::as_str).collect()
}

fn listed(roles: &[Role]) -> String {
    if roles.is_empty() { "none".into() } else { names(roles).join(" and ") }
}

fn label(account: &Account) -> String {
    format!("{} ({})", account.name, account.email)
}

fn roles_request(account: &Account, roles: Vec<Role>, reason: Option<&str>) -> Option<Request> {
    let summary = format!("give {} the role {}", label(account), listed(&roles));
    (!roles.is_empty()).then(|| Request::new(Proposal::Roles { account: account.id, roles }, summary, reason))
}

async fn lock(connection: &mut PgConnection, id: Uuid) -> Result<Account> {
    let account =
        select(&format!("{ACCOUNTS} WHERE id = $1 FOR NO KEY UPDATE")).bind(id).optional(connection);
    account.await?.ok_or_else(|| Error::NotFound("The account".into()))
}

async fn lock_another(
    connection: &mut PgConnection,
    grant: &Grant<can::ManageStaff>,
    id: Uuid,
) -> Result<Account> {
    if id == grant.staff_id() {
        return Err(Error::Forbidden("Nobody manages their own account. Ask another admin.".into()));
    }
    lock(connection, id).await
}

async fn insert(
    connection: &mut PgConnection,
    actor: &Actor,
    name: &str,
    email: &str,
    roles: &[Role],
    hash: Option<String>,
) -> Result<Uuid> {
    let (id, name, email) =
        (Uuid::now_v7(), check::name("name", name)?, check::name("email", email)?.to_lowercase());
    let well_formed = email.split_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty());
    if !well_formed || email.contains(' ') {
        return Err(Error::Invalid("email must be an email address.".into()));
    }
    sqlx::query("INSERT INTO staff (id, email, name, roles, password_hash) VALUES ($1, $2, $3, $4, $5)")
        .bind(id)
        .bind(&email)
        .bind(name)
        .bind(names(roles))
        .bind(hash)
        .execute(&mut *connection)
        .await
        .map_err(check::conflict(format!("There is already an account for {email}.")))?;
    Entry::new(AuditTopic::Staff, "create_account", format!("created an account for {name} ({email})"))
        .object(id)
        .change(Value::Null, json!({ "roles": names(roles) }))
        .record(connection, actor)
        .await?;
    Ok(id)
}

pub(super) async fn add_roles(
    connection: &mut PgConnection,
    actor: &Actor,
    id: Uuid,
    roles: &[Role],
    reason: Option<&str>,
) -> Result<()> {
    let account = lock(connection, id).await?;
    let all = distinct(&[&account.roles, roles].concat());
    write_access(connection, actor, &account, &all, account.disabled, reason).await
}

async fn write_access(
    connection: &mut PgConnection,
    actor: &Actor,
    account: &Account,
    roles: &[Role],
    disabled: bool,
    reason: Option<&str>,
) -> Result<()> {
    let summary = match (account.disabled, disabled) {
        (false, true) => format!("disabled the account of {}", label(account)),
        (true, false) => format!("enabled the account of {}", label(account)),
        _ if account.roles == roles => return Ok(()),
        _ => format!(
            "changed the roles of {} from {} to {}",
            label(account),
            listed(&account.roles),
            listed(roles)
        ),
    };
    let update = sqlx::query("UPDATE staff SET roles = $2, disabled = $3 WHERE id = $1");
    update.bind(account.id).bind(names(roles)).bind(disabled).execute(&mut *connection).await?;
    Entry::new(AuditTopic::Staff, "set_account_access", summary)
        .object(account.id)
        .reason(reason)
        .change(
            json!({ "roles": account.roles, "disabled": account.disabled }),
            json!({ "roles": roles, "disabled": disabled }),
        )
        .record(connection, actor)
        .await?;
    if disabled {
        end_tokens(connection, account.id).await?;
    }
    if disabled || account.roles.iter().any(|role| !roles.contains(role)) {
        end_unfinished(connection, actor, account.id).await?;
    }
    Ok(())
}

pub(super) async fn write_password(
    connection: &mut PgConnection,
    actor: &Actor,
    id: Uuid,
    hash: &str,
    reason: Option<&str>,
) -> Result<()> {
    let account = lock(connection, id).await?;
    sqlx::query("UPDATE staff SET password_hash = $2 WHERE id = $1")
        .bind(id)
        .bind(hash)
        .execute(&mut *connection)
        .await?;
    passwords::forget_attempts(connection, &account.email).await?;
    let entry =
        Entry::new(AuditTopic::Staff, "reset_password", format!("reset the password of {}", label(&account)));
    entry.object(id).reason(reason).record(connection, actor).await?;
    end_tokens(connection, id).await?;
    end_unfinished(connection, actor, id).await
}

/// Whoever once set an account's password may hold it still, since they could have made any later change themselves.
pub(super) async fn had_password_set_by(
    connection: &mut PgConnection,
    account: Uuid,
    person: Uuid,
) -> Result<bool> {
    let set = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM audit
                        WHERE object_id = $1 AND actor_id = $2 AND action IN ('create_account', 'reset_password') AND outcome = 'done')",
    );
    Ok(set.bind(account).bind(person).fetch_one(connection).await?)
}

async fn end_tokens(connection: &mut PgConnection, id: Uuid) -> Result<()> {
    sqlx::query("DELETE FROM staff_tokens WHERE staff_id = $1").bind(id).execute(connection).await?;
    Ok(())
}

/// What was granted to a person does not pass to whoever holds the account next, nor outlive their role.
async fn end_unfinished(connection: &mut PgConnection, actor: &Actor, id: Uuid) -> Result<()> {
    break_glass::end_all_of(connection, id, actor, "The requester's account was changed.").await?;
    approvals::withdraw_all_of(connection, id, actor).await
}
