//! Signing in and out, and one's own password.

use bulkhead_api::audit::{ActorKind, AuditTopic};
use bulkhead_api::staff::{Me, PasswordChange, SignIn, SignedIn};
use bulkhead_api::{Permission, Sensitive};
use sqlx::PgConnection;
use uuid::Uuid;

use super::grant::Identity;
use super::{Staff, break_glass, passwords};
use crate::audit::{Actor, Entry};
use crate::vault::{Secret, sha256};
use crate::{Error, Result, Store};

const TOKEN_HOURS: i32 = 12;

/// With no `hours`, the token never expires.
pub(super) async fn issue_token(
    connection: &mut PgConnection,
    staff: Uuid,
    hours: Option<i32>,
) -> Result<Secret> {
    let token = Secret::generate("bh_staff_");
    sqlx::query("INSERT INTO staff_tokens VALUES ($1, $2, now() + make_interval(hours => $3))")
        .bind(sha256(token.expose().as_bytes()))
        .bind(staff)
        .bind(hours)
        .execute(connection)
        .await?;
    Ok(token)
}

impl Store {
    pub async fn sign_in(&self, request: &SignIn, request_id: Uuid) -> Result<SignedIn> {
        let email = request.email.trim().to_lowercase();
        let account: Option<(Uuid, Option<String>)> =
            sqlx::query_as("SELECT id, password_hash FROM staff WHERE email = $1")
                .bind(&email)
                .fetch_optional(&self.control)
                .await?;
        let (id, hash) = account.unzip();
        let hash = hash.flatten();
        let right = passwords::verify(&self.control, &email, &request.password, hash.clone()).await?;

        let mut transaction = self.control.begin().await?;
        // Matches nothing if the account was reset or disabled while the password was being checked.
        let admitted: Option<(Uuid, String)> = sqlx::query_as(
            "UPDATE staff SET last_signed_in_at = now() WHERE $1 AND id = $2 AND password_hash = $3 AND NOT disabled RETURNING id, name",
        )
        .bind(right)
        .bind(id)
        .bind(hash)
        .fetch_optional(&mut *transaction)
        .await?;
        let Some((id, name)) = admitted else {
            // An unknown address is left out: it may be a password typed into the wrong field.
            let target = if id.is_some() { &email } else { "an unknown account" };
            let why = if right { "The account is disabled." } else { "Wrong email or password." };
            let entry = Entry::new(AuditTopic::SignIn, "sign_in", format!("failed to sign in as {target}"))
                .refused(why);
            entry
                .record(&mut transaction, &Actor::new(ActorKind::Anonymous, id, "Someone", Some(request_id)))
                .await?;
            transaction.commit().await?;
            return Err(Error::Unauthenticated(why.into()));
        };
        passwords::forget_attempts(&mut transaction, &email).await?;
        let token = issue_token(&mut transaction, id, Some(TOKEN_HOURS)).await?;
        let actor = Actor::new(ActorKind::Staff, Some(id), name, Some(request_id));
        Entry::new(AuditTopic::SignIn, "sign_in", "signed in").record(&mut transaction, &actor).await?;
        transaction.commit().await?;
        let me = self.me(&self.authenticate_staff(token.expose(), request_id).await?).await?;
        Ok(SignedIn { token: Sensitive(token.expose().to_owned()), me })
    }

    /// Also ends the person's break-glass sessions. A sandbox's token outlives it, since nothing could replace it.
    pub async fn sign_out(&self, staff: &Staff) -> Result<Uuid> {
        let mut transaction = self.control.begin().await?;
        let token = sqlx::query("DELETE FROM staff_tokens WHERE digest = $1 AND expires_at IS NOT NULL");
        token.bind(staff.token_digest).execute(&mut *transaction).await?;
        break_glass::end_all_of(&mut transaction, staff.staff_id(), staff.actor(), "Signed out.").await?;
        Entry::new(AuditTopic::SignIn, "sign_out", "signed out")
            .record(&mut transaction, staff.actor())
            .await?;
        transaction.commit().await?;
        Ok(staff.staff_id())
    }

    pub async fn me(&self, staff: &Staff) -> Result<Me> {
        let Identity { id, email, name, roles, expires_at } = staff.identity.clone();
        Ok(Me {
            id,
            email,
            name,
            roles,
            permissions: Permission::ALL
                .iter()
                .copied()
                .filter(|&permission| staff.may(permission))
                .collect(),
            expires_at,
            environment: self.installation.environment.clone(),
            currency: self.currency().await?,
        })
    }

    /// Ends the person's other tokens.
    pub async fn change_password(&self, staff: &Staff, change: &PasswordChange) -> Result<Uuid> {
        let Identity { id, email, .. } = &staff.identity;
        let new = passwords::hash(&change.new).await?;
        let current = sqlx::query_scalar("SELECT password_hash FROM staff WHERE id = $1").bind(id);
        let current: Option<String> = current.fetch_one(&self.control).await?;
        let right = passwords::verify(&self.control, email, &change.current, current.clone()).await?;

        let mut transaction = self.control.begin().await?;
        let update =
            sqlx::query("UPDATE staff SET password_hash = $1 WHERE $2 AND id = $3 AND password_hash = $4");
        if update
            .bind(new)
            .bind(right)
            .bind(id)
            .bind(current)
            .execute(&mut *transaction)
            .await?
            .rows_affected()
            == 0
        {
            return Err(Error::Forbidden("The current password is wrong.".into()));
        }
        passwords::forget_attempts(&mut transaction, email).await?;
        let others = sqlx::query("DELETE FROM staff_tokens WHERE staff_id = $1 AND digest <> $2");
        others.bind(id).bind(staff.token_digest).execute(&mut *transaction).await?;
        let entry = Entry::new(AuditTopic::Staff, "change_password", "changed their password");
        entry.object(*id).record(&mut transaction, staff.actor()).await?;
        transaction.commit().await?;
        Ok(*id)
    }

    /// Drops expired tokens, and counts of wrong passwords that are an hour old.
    pub async fn sweep_sign_ins(&self) -> Result<()> {
        sqlx::query(
            "WITH tokens AS (DELETE FROM staff_tokens WHERE expires_at < now())
             DELETE FROM password_attempts WHERE last_at < now() - interval '1 hour'",
        )
        .execute(&self.control)
        .await?;
        Ok(())
    }
}
