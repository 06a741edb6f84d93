//! PostgreSQL URLs, and the logins that reach homes.

use aws_lc_rs::hmac;
use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;
use url::Url;

use crate::vault::Secret;
use crate::{Error, Result};

const PARAMETERS: &[&str] = &[
    "host",
    "port",
    "user",
    "password",
    "dbname",
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "application_name",
];
const CREDENTIALS: &[&str] = &["user", "password", "dbname"];

/// Not `Debug`: it may hold a password.
#[derive(Clone)]
pub(crate) struct ServerUrl(Url);

fn malformed() -> Error {
    Error::Invalid("A database URL looks like postgres://user:password@host:5432/database.".into())
}

impl ServerUrl {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let url = Url::parse(text).map_err(|_| malformed())?;
        if !matches!(url.scheme(), "postgres" | "postgresql") || url.cannot_be_a_base() {
            return Err(malformed());
        }
        if url.query_pairs().any(|(name, _)| !PARAMETERS.contains(&&*name)) {
            return Err(Error::Invalid(format!(
                "A database URL takes only these parameters: {}.",
                PARAMETERS.join(", ")
            )));
        }
        Ok(Self(url))
    }

    pub(crate) fn expose(&self) -> &str {
        self.0.as_str()
    }

    pub(crate) fn options(&self) -> Result<PgConnectOptions> {
        // Statements that create roles hold passwords.
        Ok(PgConnectOptions::from_url(&self.0).map_err(|_| malformed())?.disable_statement_logging())
    }

    pub(crate) fn address(&self) -> Result<String> {
        let options = self.options()?;
        let host = options.get_socket().map_or(options.get_host().into(), |socket| socket.to_string_lossy());
        Ok(format!("{host}:{}", options.get_port()))
    }

    pub(crate) fn without_credentials(&self) -> Self {
        let mut url = self.0.clone();
        // These fail only for a URL with no host, which has no credentials there either.
        let _ = (url.set_username(""), url.set_password(None));
        url.set_path("/");
        url.query_pairs_mut()
            .clear()
            .extend_pairs(self.0.query_pairs().filter(|(name, _)| !CREDENTIALS.contains(&&**name)));
        Self(url)
    }

    /// The same server, as another role.
    pub(crate) fn login(&self, role: &str, password: &Secret, database: &str) -> Secret {
        let mut url = self.without_credentials().0;
        url.query_pairs_mut().extend_pairs([
            ("user", role),
            ("password", password.expose()),
            ("dbname", database),
        ]);
        Secret::new(url)
    }
}

/// Names this installation's databases and login roles, and knows their passwords.
pub(crate) struct Logins {
    prefix: String,
    seed: hmac::Key,
}

impl Logins {
    pub(crate) fn new(prefix: String, seed: &[u8]) -> Self {
        Self { prefix, seed: hmac::Key::new(hmac::HMAC_SHA256, seed) }
    }

    pub(crate) fn name(&self, suffix: &str) -> String {
        format!("{}_{suffix}", self.prefix)
    }

    pub(crate) fn password(&self, role: &str) -> Secret {
        Secret::new(hex::encode(hmac::sign(&self.seed, role.as_bytes())))
    }
}
