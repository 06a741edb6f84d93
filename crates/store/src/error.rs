//! Why an operation failed, in terms that any transport can map.

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The text of every variant but `Internal` and `Database` is safe to show the caller.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unauthenticated(String),
    #[error("{0}")]
    Forbidden(String),
    /// Also the answer for an object that belongs to someone else.
    #[error("{0} was not found")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Throttled(String),
    /// Worth retrying.
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Internal(String),
    #[error("database: {0}")]
    Database(#[source] sqlx::Error),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|cause| cause.code()).unwrap_or_default();
        let unreachable =
            matches!(error, sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed);
        // Lost connection, out of resources, shutting down, read-only.
        if unreachable || ["08", "53", "57", "25006"].iter().any(|class| code.starts_with(class)) {
            tracing::warn!(%error, "the database is unavailable");
            Self::Unavailable("The database is unavailable. Try again shortly.".into())
        } else if code == "22021" || code == "22P05" {
            Self::Invalid("Text cannot contain the NUL character.".into())
        } else {
            Self::Database(error)
        }
    }
}
