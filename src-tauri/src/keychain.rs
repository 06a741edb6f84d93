//! Staff tokens in the operating system's keyring. Without one, a token lasts only as long as its session.

use std::time::Duration;

use keyring::Entry;

use crate::profiles::Profile;

const SERVICE: &str = "Bulkhead";
/// A locked keyring blocks on its unlock prompt, which nobody may be there to answer.
const PATIENCE: Duration = Duration::from_secs(20);

pub async fn is_available() -> bool {
    blocking(|| Ok(Entry::store_status().is_ok())).await.unwrap_or(false)
}

/// Whether the keyring took it.
pub async fn save(profile: &Profile, token: String) -> bool {
    with_entry(profile, move |entry| entry.set_password(&token)).await.is_some()
}

pub async fn load(profile: &Profile) -> Option<String> {
    with_entry(profile, |entry| entry.get_password()).await
}

pub async fn delete(profile: &Profile) {
    with_entry(profile, |entry| entry.delete_credential()).await;
}

async fn with_entry<T: Send + 'static>(
    profile: &Profile,
    work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
) -> Option<T> {
    let account = format!("{} at {}", profile.email, profile.url);
    blocking(move || work(Entry::new(SERVICE, &account)?)).await
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> keyring::Result<T> + Send + 'static,
) -> Option<T> {
    match tokio::time::timeout(PATIENCE, tokio::task::spawn_blocking(work)).await.ok()?.ok()? {
        Ok(value) => Some(value),
        Err(keyring::Error::NoEntry) => None,
        Err(error) => {
            tracing::warn!(%error, "the keyring is not usable");
            None
        }
    }
}
