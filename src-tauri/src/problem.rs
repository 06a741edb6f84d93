use serde::Serialize;
use utoipa::ToSchema;

/// Why a command failed: a code that the page can branch on, and a sentence for the person.
#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    pub code: &'static str,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn invalid(message: impl ToString) -> Self {
        Self { code: "invalid", message: message.to_string() }
    }

    pub fn unreachable(message: impl ToString) -> Self {
        Self { code: "unreachable", message: message.to_string() }
    }

    /// Something on this computer went wrong.
    pub fn local(message: impl ToString) -> Self {
        Self { code: "local", message: message.to_string() }
    }

    pub fn signed_out() -> Self {
        Self { code: "signed_out", message: "Sign in to continue.".into() }
    }
}

impl From<sqlx::Error> for Problem {
    fn from(error: sqlx::Error) -> Self {
        Self::local(format!("The console's own database failed: {error}"))
    }
}
