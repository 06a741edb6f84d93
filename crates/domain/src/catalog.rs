//! The vocabulary of what the platform offers: providers, tiers and what a plan entitles a tenant to.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::named_enum;

named_enum! {
    /// Ordered from the weakest boundary to the strongest.
    pub enum Tier { Pool, Shard, Bridge, Silo }
}

named_enum! {
    pub enum TenantStatus { Active, Suspended }
}

named_enum! {
    pub enum ProviderKind { Openai, Azure, Anthropic }
}

named_enum! {
    /// Whether a provider is its vendor's own service, or a server that speaks the same protocol.
    pub enum Dialect {
        /// The vendor's own: it takes no other fields, and may fetch media URLs.
        Openai,
        /// vLLM, Ollama, llama.cpp and the like: `max_tokens`, and their own prompt-cache fields.
        Compatible,
    }
}

named_enum! {
    pub enum Feature { Chat, Responses, Messages, Embeddings, Files, Batches, Tools, Images, Byok }
}

named_enum! {
    /// What a tenant's credential may do: call models, or also manage the tenant.
    pub enum TenantRole { Member, Admin }
}

/// What a plan allows. An absent list allows everything of its kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Entitlements {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub models: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Vec<Feature>>,
    /// Regions of the providers that may serve the tenant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regions: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_classes: Option<Vec<String>>,
    /// Names of the tools that a call may offer to a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<String>>,
}

/// Whether an optional allow-list admits `item`.
pub fn allows<T: PartialEq<U>, U: ?Sized>(list: &Option<Vec<T>>, item: &U) -> bool {
    list.as_ref().is_none_or(|allowed| allowed.iter().any(|entry| entry == item))
}
