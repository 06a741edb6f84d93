//! Argon2id hashes, and the throttle on guessing.

use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use bulkhead_api::Sensitive;
use sqlx::{PgConnection, PgPool};
use tokio::sync::Semaphore;

use crate::vault::sha256;
use crate::{Error, Result};

const CHARACTERS_MIN: usize = 12;
const CHARACTERS_MAX: usize = 256;
/// After these, one try a minute until a try succeeds or an hour passes without one.
const FREE_ATTEMPTS: i32 = 5;

/// Each hash takes 19 MiB and a core, so only a few run at once.
static HASHING: Semaphore = Semaphore::const_new(2);
const HASHING_WAIT_MAX: Duration = Duration::from_secs(10);

async fn hashing<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let Ok(Ok(turn)) = tokio::time::timeout(HASHING_WAIT_MAX, HASHING.acquire()).await else {
        return Err(Error::Throttled("Too many people are signing in. Try again shortly.".into()));
    };
    let task = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work()
    });
    task.await.map_err(|error| Error::Internal(error.to_string()))
}

pub(super) async fn hash(password: &Sensitive) -> Result<String> {
    if !(CHARACTERS_MIN..=CHARACTERS_MAX).contains(&password.0.chars().count()) {
        return Err(Error::Invalid(format!(
            "A password has {CHARACTERS_MIN} to {CHARACTERS_MAX} characters."
        )));
    }
    let password = password.0.clone();
    let hash =
        hashing(move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string()));
    hash.await?.map_err(|error| Error::Internal(error.to_string()))
}

/// The try is counted before it is checked, so that parallel guesses cannot outrun the count.
pub(super) async fn verify(
    control: &PgPool,
    email: &str,
    password: &Sensitive,
    hash: Option<String>,
) -> Result<bool> {
    let counted = sqlx::query(
        "INSERT INTO password_attempts AS a VALUES ($1, 1, now())
         ON CONFLICT (email_digest) DO UPDATE SET attempts = a.attempts + 1, last_at = now()
         WHERE a.attempts < $2 OR a.last_at < now() - interval '1 minute'",
    );
    if counted.bind(sha256(email.as_bytes())).bind(FREE_ATTEMPTS).execute(control).await?.rows_affected() == 0
    {
        return Err(Error::Throttled("Too many wrong passwords. Try again in a minute.".into()));
    }
    let password = password.0.clone();
    hashing(move || match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
        Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        None => {
            // Takes as long as a real check, so that timing does not tell which addresses exist.
            std::hint::black_box(Argon2::default().hash_password(password.as_bytes()).is_ok());
            false
        }
    })
    .await
}

pub(super) async fn forget_attempts(connection: &mut PgConnection, email: &str) -> Result<()> {
    let attempts = sqlx::query("DELETE FROM password_attempts WHERE email_digest = $1");
    attempts.bind(sha256(email.as_bytes())).execute(connection).await?;
    Ok(())
}
