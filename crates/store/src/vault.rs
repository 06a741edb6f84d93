//! Encryption: a master key that is not in the database wraps each tenant's versioned data keys.
//!
//! Every ciphertext is bound to a context (what it is, and whose), so one copied to another row does not open.

use std::collections::BTreeMap;
use std::fmt;

use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::{digest, hmac, rand};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{Error, Result};

/// Text that must stay out of logs and errors.
#[derive(Clone, PartialEq)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// `prefix` followed by 192 random bits.
    pub fn generate(prefix: &str) -> Self {
        Self(format!("{prefix}{}", hex::encode(random::<24>())))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        String::from_utf8(bytes).map(Self).map_err(|_| Error::Internal("a stored secret is not text".into()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    rand::fill(&mut bytes).expect("the system has a random source");
    bytes
}

/// How random tokens and API keys are stored. Passwords need Argon2id instead.
pub(crate) fn sha256(bytes: &[u8]) -> [u8; 32] {
    digest::digest(&digest::SHA256, bytes).as_ref().try_into().expect("SHA-256 is 32 bytes")
}

#[derive(Clone)]
pub struct MasterKey([u8; 32]);

impl MasterKey {
    pub fn generate() -> Self {
        Self(random())
    }

    pub fn from_hex(text: &str) -> Result<Self> {
        hex::FromHex::from_hex(text.trim())
            .map(Self)
            .map_err(|_| Error::Invalid("A master key is 64 hexadecimal digits.".into()))
    }

    pub fn to_hex(&self) -> Secret {
        Secret(hex::encode(self.0))
    }
}

struct Cipher(LessSafeKey);

impl Cipher {
    fn new(key: &[u8]) -> Result<Self> {
        let key =
            UnboundKey::new(&AES_256_GCM_SIV, key).map_err(|_| Error::Internal("malformed key".into()))?;
        Ok(Self(LessSafeKey::new(key)))
    }

    /// The ciphertext, its tag, then the nonce.
    fn seal(&self, context: &str, plain: &[u8]) -> Vec<u8> {
        let nonce = random::<NONCE_LEN>();
        let mut sealed = Vec::with_capacity(plain.len() + 32);
        sealed.extend_from_slice(plain);
        self.0
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(context), &mut sealed)
            .expect("the input is within the cipher's size limit");
        sealed.extend_from_slice(&nonce);
        sealed
    }

    fn open(&self, context: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        let failed = || Error::Internal(format!("cannot decrypt {context}: wrong key, or altered data"));
        let (body, nonce) = sealed.split_last_chunk::<NONCE_LEN>().ok_or_else(failed)?;
        let mut plain = body.to_vec();
        let opened =
            self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(context), &mut plain);
        let length = opened.map_err(|_| failed())?.len();
        plain.truncate(length);
        Ok(plain)
    }
}

/// The master key in use. What it seals opens only in the same installation.
pub(crate) struct Vault {
    master: Cipher,
    installation: Uuid,
}

impl Vault {
    pub(crate) fn new(master: &MasterKey, installation: Uuid) -> Result<Self> {
        Ok(Self { master: Cipher::new(&master.0)?, installation })
    }

    pub(crate) fn seal(&self, context: &str, plain: &[u8]) -> Vec<u8> {
        self.master.seal(&format!("{context} in {}", self.installation), plain)
    }

    pub(crate) fn open(&self, context: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        self.master.open(&format!("{context} in {}", self.installation), sealed)
    }

    pub(crate) fn seal_provider_key(&self, provider: Uuid, key: &Secret) -> Vec<u8> {
        self.seal(&format!("key of provider {provider}"), key.0.as_bytes())
    }

    pub(crate) fn open_provider_key(&self, provider: Uuid, sealed: &[u8]) -> Result<Secret> {
        Secret::from_bytes(self.open(&format!("key of provider {provider}"), sealed)?)
    }

    /// Gives the tenant its first data key, or its next.
    pub(crate) async fn add_data_key(&self, connection: &mut PgConnection, tenant: Uuid) -> Result<()> {
        sqlx::query(
            "INSERT INTO data_keys (tenant_id, version, wrapped)
             SELECT $1, coalesce(max(version), 0) + 1, $2 FROM data_keys WHERE tenant_id = $1",
        )
        .bind(tenant)
        .bind(self.seal(&format!("data key of {tenant}"), &random::<32>()))
        .execute(connection)
        .await?;
        Ok(())
    }

    pub(crate) async fn data_keys(&self, connection: &mut PgConnection, tenant: Uuid) -> Result<DataKeys> {
        let wrapped =
            sqlx::query_as("SELECT version, wrapped FROM data_keys WHERE tenant_id = $1").bind(tenant);
        self.unwrap_data_keys(tenant, wrapped.fetch_all(connection).await?)
    }

    pub(crate) fn unwrap_data_keys(&self, tenant: Uuid, wrapped: Vec<(i32, Vec<u8>)>) -> Result<DataKeys> {
        let context = format!("data key of {tenant}");
        let versions = wrapped.into_iter().map(|(version, key)| Ok((version, self.open(&context, &key)?)));
        Ok(DataKeys { tenant, versions: versions.collect::<Result<_>>()? })
    }
}

/// All versions of one tenant's data key.
pub(crate) struct DataKeys {
    tenant: Uuid,
    versions: BTreeMap<i32, Vec<u8>>,
}

impl DataKeys {
    fn missing(&self) -> Error {
        Error::Internal(format!("tenant {} lacks the data key needed", self.tenant))
    }

    /// Seals with the newest version, whose number ends the result.
    pub(crate) fn seal(&self, context: &str, plain: &[u8]) -> Result<Vec<u8>> {
        let (version, key) = self.versions.last_key_value().ok_or_else(|| self.missing())?;
        let mut sealed = Cipher::new(key)?.seal(context, plain);
        sealed.extend_from_slice(&version.to_be_bytes());
        Ok(sealed)
    }

    pub(crate) fn open(&self, context: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        let (body, version) = sealed.split_last_chunk().ok_or_else(|| self.missing())?;
        let key = self.versions.get(&i32::from_be_bytes(*version)).ok_or_else(|| self.missing())?;
        Cipher::new(key)?.open(context, body)
    }

    pub(crate) fn seal_provider_key(
        &self,
        provider: Uuid,
        region: Option<&str>,
        key: &Secret,
    ) -> Result<Vec<u8>> {
        self.seal(&own_key_context(provider, region), key.0.as_bytes())
    }

    pub(crate) fn open_provider_key(
        &self,
        provider: Uuid,
        region: Option<&str>,
        sealed: &[u8],
    ) -> Result<Secret> {
        Secret::from_bytes(self.open(&own_key_context(provider, region), sealed)?)
    }

    /// A value that is stable for this tenant and purpose, and that no other tenant can guess.
    pub(crate) fn derive(&self, purpose: &str) -> Result<String> {
        let (_, key) = self.versions.first_key_value().ok_or_else(|| self.missing())?;
        Ok(hex::encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), purpose.as_bytes())))
    }
}

fn own_key_context(provider: Uuid, region: Option<&str>) -> String {
    format!("own key for provider {provider} in region {}", region.unwrap_or_default())
}

/// A new API key, and the two things about it that are stored.
pub(crate) struct NewApiKey {
    pub secret: Secret,
    pub prefix: String,
    pub digest: [u8; 32],
}

impl NewApiKey {
    pub(crate) fn generate(environment: &str) -> Self {
        let start = format!("bh_{environment}_");
        let secret = Secret::generate(&start);
        Self { prefix: secret.0[..start.len() + 8].to_owned(), digest: sha256(secret.0.as_bytes()), secret }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(versions: &[i32], byte: u8) -> DataKeys {
        DataKeys {
            tenant: Uuid::nil(),
            versions: versions.iter().map(|&v| (v, vec![byte + v as u8; 32])).collect(),
        }
    }

    #[test]
    fn content_opens_only_with_its_tenants_key_and_its_context() {
        let sealed = keys(&[1], 0).seal("file 1", b"minutes").unwrap();
        assert_eq!(keys(&[1, 2], 0).open("file 1", &sealed).unwrap(), b"minutes");
        assert!(keys(&[1], 0).open("file 2", &sealed).is_err());
        assert!(keys(&[1], 9).open("file 1", &sealed).is_err());
    }

    #[test]
    fn a_provider_key_belongs_to_one_installation() {
        let master = MasterKey::generate();
        let [here, there] = [1, 2].map(|id| Vault::new(&master, Uuid::from_u128(id)).unwrap());
        let sealed = here.seal_provider_key(Uuid::nil(), &Secret::new("sk-1"));
        assert_eq!(here.open_provider_key(Uuid::nil(), &sealed).unwrap().expose(), "sk-1");
        assert!(there.open_provider_key(Uuid::nil(), &sealed).is_err());
    }
}
