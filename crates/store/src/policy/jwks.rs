//! Verifies JWTs against their issuers' published keys.
//!
//! Tenants choose these addresses, so the gateway fetches only over HTTPS, from public hosts, without redirects.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{AlgorithmParameters, Jwk};
use jsonwebtoken::{DecodingKey, Validation};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use url::Url;

use super::tenant::Issuer;
use crate::{Error, Result};

/// How long a key stays trusted after its issuer withdraws it.
const TRUSTED_FOR: Duration = Duration::from_secs(300);
/// An unknown key id refetches, but no more often than this.
const REFETCH_GAP: Duration = Duration::from_secs(2);
const FETCH_TIMEOUT: Duration = Duration::from_secs(3);
const KEY_SET_BYTES_MAX: usize = 256 * 1024;
const CLOCK_SKEW_SECONDS: u64 = 5;

type Failure = Box<dyn std::error::Error + Send + Sync>;
type Keys = Vec<(Option<String>, Arc<DecodingKey>)>;

pub(super) struct KeySets {
    trust_loopback: bool,
    by_url: Mutex<HashMap<String, Arc<KeySet>>>,
}

#[derive(Default)]
struct KeySet {
    fetched: Mutex<Option<(Instant, Keys)>>,
    /// When the last fetch ended. Held while fetching, which callers with a known key never wait for.
    tried: tokio::sync::Mutex<Option<Instant>>,
}

impl KeySet {
    /// `None` when there are no keys fresh enough to say.
    fn matching(&self, id: Option<&String>) -> Option<Vec<Arc<DecodingKey>>> {
        let fetched = self.fetched.lock();
        let (_, keys) = fetched.as_ref().filter(|(at, _)| at.elapsed() < TRUSTED_FOR)?;
        Some(
            keys.iter()
                .filter(|(known, _)| id.is_none() || known.as_ref() == id)
                .map(|(_, key)| key.clone())
                .collect(),
        )
    }
}

/// One answer for a bad signature and an unknown user, so that a forged token cannot reveal who is a member.
pub(super) fn rejected() -> Error {
    Error::Unauthenticated("The token is not valid, or its user is not a member of that organisation.".into())
}

impl KeySets {
    pub(super) fn new(trust_loopback: bool) -> Self {
        Self { trust_loopback, by_url: Mutex::default() }
    }

    pub(super) async fn verify(&self, token: &str, issuer: &Issuer) -> Result<()> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| rejected())?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&issuer.issuer]);
        validation.set_audience(&[&issuer.audience]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        (validation.leeway, validation.validate_nbf) = (CLOCK_SKEW_SECONDS, true);

        for key in self.keys(&issuer.jwks_url, header.kid.as_ref()).await? {
            let why = match jsonwebtoken::decode::<IgnoredAny>(token, &key, &validation)
                .map_err(|error| error.into_kind())
            {
                Ok(_) => return Ok(()),
                Err(ErrorKind::ExpiredSignature) => "The token has expired.",
                Err(ErrorKind::InvalidAudience) => "The token is for another audience.",
                Err(_) => continue,
            };
            return Err(Error::Unauthenticated(why.into()));
        }
        Err(rejected())
    }

    /// A new address also clears out those that have gone stale, so that changing issuers cannot fill memory.
    fn at(&self, url: &str) -> Arc<KeySet> {
        let mut sets = self.by_url.lock();
        if !sets.contains_key(url) {
            sets.retain(|_, set| {
                set.tried.try_lock().map_or(true, |at| at.is_none_or(|at| at.elapsed() < TRUSTED_FOR))
            });
        }
        sets.entry(url.to_owned()).or_default().clone()
    }

    async fn keys(&self, url: &str, id: Option<&String>) -> Result<Vec<Arc<DecodingKey>>> {
        let set = self.at(url);
        if let Some(keys) = set.matching(id).filter(|keys| !keys.is_empty()) {
            return Ok(keys);
        }
        let mut tried = set.tried.lock().await;
        if tried.is_none_or(|at| at.elapsed() > REFETCH_GAP) {
            match tokio::time::timeout(FETCH_TIMEOUT, self.fetch(url))
                .await
                .unwrap_or_else(|late| Err(late.into()))
            {
                Ok(keys) => *set.fetched.lock() = Some((Instant::now(), keys)),
                Err(error) => tracing::warn!(url, %error, "cannot fetch a token issuer's keys"),
            }
            *tried = Some(Instant::now());
        }
        set.matching(id).ok_or_else(|| {
            Error::Unavailable(
                "The token issuer's keys cannot be fetched. They must be at a public HTTPS address.".into(),
            )
        })
    }

    async fn fetch(&self, url: &str) -> Result<Keys, Failure> {
        #[derive(Deserialize)]
        struct Published {
            keys: Vec<serde_json::Value>,
        }

        let url = Url::parse(url)?;
        let host = url.host_str().ok_or("no host")?;
        let port = url.port_or_known_default().ok_or("no port")?;
        let addresses: Vec<SocketAddr> = tokio::net::lookup_host(format!("{host}:{port}")).await?.collect();
        if !addresses.iter().all(|address| permitted(url.scheme(), address.ip(), self.trust_loopback)) {
            return Err("not a public HTTPS address".into());
        }
        // Pinned to the addresses just checked, so that a second lookup cannot answer differently.
        let client = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .resolve_to_addrs(host, &addresses);
        let mut response = client.build()?.get(url.clone()).send().await?.error_for_status()?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            if body.len() > KEY_SET_BYTES_MAX {
                return Err("the key set is too large".into());
            }
        }

        let published = serde_json::from_slice::<Published>(&body)?.keys.into_iter();
        let keys = published
            .filter_map(|key| serde_json::from_value::<Jwk>(key).ok())
            // Anyone who can read a published shared secret could sign with it.
            .filter(|key| !matches!(key.algorithm, AlgorithmParameters::OctetKey(_)))
            .filter_map(|key| Some((key.common.key_id.clone(), Arc::new(DecodingKey::from_jwk(&key).ok()?))));
        Ok(keys.collect())
    }
}

fn permitted(scheme: &str, address: IpAddr, trust_loopback: bool) -> bool {
    let address = address.to_canonical();
    (trust_loopback && address.is_loopback())
        || (scheme == "https" && ip_network::IpNetwork::from(address).is_global())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_https_addresses_are_permitted() {
        let permitted = |scheme, address: &str| permitted(scheme, address.parse().unwrap(), false);
        assert!(permitted("https", "93.184.216.34"));
        assert!(!permitted("http", "93.184.216.34"));
        for private in [
            "127.0.0.1",
            "10.0.0.1",
            "169.254.0.1",
            "100.64.0.1",
            "0.0.0.0",
            "::1",
            "fd00::1",
            "::ffff:192.168.0.1",
        ] {
            assert!(!permitted("https", private), "{private}");
        }
    }
}
