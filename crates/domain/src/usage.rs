//! What one call used, and how it ended.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::named_enum;

/// Token counts by class. The classes never overlap, whatever the provider's own convention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tokens {
    /// Input neither read from nor written to a prompt cache.
    pub input: i64,
    pub cached_input: i64,
    pub cache_write: i64,
    /// Written with the provider's longer time to live.
    pub cache_write_long: i64,
    /// Output other than reasoning.
    pub output: i64,
    pub reasoning: i64,
}

impl Tokens {
    pub fn all_input(&self) -> i64 {
        self.input + self.cached_input + self.cache_write + self.cache_write_long
    }

    pub fn total(&self) -> i64 {
        self.all_input() + self.output + self.reasoning
    }
}

named_enum! {
    pub enum Endpoint { Chat, Responses, Embeddings, Messages }
}

named_enum! {
    pub enum Lane { Interactive, Batch }
}

named_enum! {
    pub enum EventKind {
        Call,
        /// Takes back the charge of a call whose client got an error in place of its ending.
        Reversal,
        /// The rest of the cost of a call that was recorded as lost, but then ended.
        LateCost,
    }
}

named_enum! {
    pub enum Outcome {
        Ok,
        /// The client left, or the stream broke, before the end.
        Interrupted,
        /// No provider gave an answer.
        Failed,
        /// Its gateway died while the call was running.
        Lost,
    }
}

/// One try at one provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Attempt {
    pub provider: String,
    /// Absent when no response arrived.
    pub status: Option<u16>,
    /// Until the response began, or the try failed.
    pub ms: u32,
    /// Why it failed, in our words: never text from the provider, which may quote content.
    pub error: Option<String>,
}

/// The state of the limit that refused a call. Figures are decimal strings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LimitBreach {
    pub level: crate::limits::Level,
    /// The name of the tenant, project or user that owns the limit.
    pub owner: String,
    pub kind: crate::limits::LimitKind,
    pub limit: String,
    pub used: String,
    pub held: String,
    pub needed: String,
    pub resets_at: Option<chrono::DateTime<chrono::Utc>>,
}
