//! Reads a call's body: only known fields pass, and its size in tokens is bounded before anything is spent.

use bulkhead_domain::usage::Endpoint;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::inspect::{Findings, stateful};
use super::object::Object;
use crate::Refusal;

const BYTES_PER_TOKEN: i64 = 4;
/// A chat template's own words, and the instructions that providers add for tools.
const TEMPLATE_TOKENS_MAX: i64 = 64;
const TOOL_PREAMBLE_TOKENS_MAX: i64 = 600;
/// A usual figure and a high one.
const IMAGE_TOKENS: (i64, i64) = (1_000, 8_000);
const DOCUMENT_TOKENS: (i64, i64) = (5_000, 100_000);
const CHOICES_MAX: u32 = 128;

const COMMON: &[&str] = &["model", "tenant", "tenant_id"];
const GENERATION: &[&str] =
    &["stream", "temperature", "top_p", "top_k", "tools", "tool_choice", "metadata", "service_tier"];
const OPENAI: &[&str] = &[
    "user",
    "safety_identifier",
    "prompt_cache_key",
    "prompt_cache_retention",
    "cache_salt",
    "store",
    "stream_options",
    "parallel_tool_calls",
    "top_logprobs",
];
const CHAT: &[&str] = &[
    "messages",
    "max_tokens",
    "max_completion_tokens",
    "n",
    "stop",
    "seed",
    "presence_penalty",
    "frequency_penalty",
    "logit_bias",
    "logprobs",
    "response_format",
    "reasoning_effort",
    "verbosity",
    "prediction",
    "functions",
    "function_call",
    "min_p",
    "repetition_penalty",
    "repeat_penalty",
    "ignore_eos",
    "chat_template_kwargs",
];
const RESPONSES: &[&str] = &[
    "input",
    "instructions",
    "max_output_tokens",
    "text",
    "reasoning",
    "include",
    "truncation",
    "max_tool_calls",
];
const EMBEDDINGS: &[&str] = &["input", "encoding_format", "dimensions", "user"];
const MESSAGES: &[&str] =
    &["messages", "system", "max_tokens", "stop_sequences", "thinking", "output_config", "cache_control"];
const STATEFUL: &[&str] = &[
    "previous_response_id",
    "conversation",
    "background",
    "background_options",
    "prompt",
    "prompt_cache_options",
    "storage_routing",
    "container",
    "mcp_servers",
    "diagnostics",
    "thread",
    "resumption",
    "fallback_credit_token",
    "id_slot",
    "kv_transfer_params",
];

pub struct Body<'a> {
    pub(super) fields: Object<'a>,
    pub endpoint: Endpoint,
    pub model: String,
    /// Tenants that the body names.
    pub tenants: Vec<String>,
    pub is_stream: bool,
    pub wants_usage: bool,
    pub output_cap: Option<u32>,
    pub choices: u32,
    /// Absent for the provider's ordinary tier.
    pub service_tier: Option<String>,
    pub findings: Findings,
    pub input_expected: i64,
    pub input_max: i64,
}

#[derive(Deserialize)]
struct StreamOptions {
    include_usage: Option<bool>,
}

fn read<T: DeserializeOwned>(fields: &Object<'_>, name: &str, expected: &str) -> Result<Option<T>, Refusal> {
    fields.get(name).map_err(|_| Refusal::invalid(format!("{name} must be {expected}.")).about(name))
}

fn screen(fields: &mut Object<'_>, endpoint: Endpoint) -> Result<(), Refusal> {
    let allowed: &[&[&str]] = match endpoint {
        Endpoint::Chat => &[COMMON, CHAT, GENERATION, OPENAI],
        Endpoint::Responses => &[COMMON, RESPONSES, GENERATION, OPENAI],
        Endpoint::Embeddings => &[COMMON, EMBEDDINGS],
        Endpoint::Messages => &[COMMON, MESSAGES, GENERATION],
    };
    let unknown = fields.names().filter(|name| !allowed.iter().any(|names| names.contains(name)));
    for name in unknown.map(str::to_owned).collect::<Vec<_>>() {
        match (name.as_str(), fields.json(&name)) {
            // Frameworks send these to say "no".
            (_, None) | ("background", Some("false")) => {}
            ("modalities", Some(_))
                if fields.get::<[String; 1]>(&name).is_ok_and(|only| only == Some(["text".into()])) => {}
            (name, _) if STATEFUL.contains(&name) => return Err(stateful(name).about(name)),
            (name, _) => {
                return Err(Refusal::invalid("The request has a field that is not supported.")
                    .quoting(name)
                    .about(name));
            }
        }
        fields.remove(&name);
    }
    Ok(())
}

/// SDK loops send a response's output back as input. Its reasoning items are references to the provider's state, so they
/// are left out, and with them the ids that tie other items to them. `None` when there is nothing to leave out.
fn without_reasoning(input: &str) -> Option<String> {
    memchr::memmem::find(input.as_bytes(), b"\"reasoning\"")?;
    let mut items: Vec<Object<'_>> = serde_json::from_str(input).ok()?;
    items.retain(|item| item.json("type") != Some("\"reasoning\""));
    for item in items.iter_mut().filter(|item| item.json("content").or(item.json("call_id")).is_some()) {
        item.remove("id");
    }
    Some(format!("[{}]", items.iter().map(Object::to_json).collect::<Vec<_>>().join(",")))
}

impl<'a> Body<'a> {
    pub fn read(endpoint: Endpoint, bytes: &'a [u8]) -> Result<Self, Refusal> {
        let mut fields: Object<'a> = serde_json::from_slice(bytes).map_err(|error| {
            Refusal::invalid("The body is not a valid JSON object.").quoting(&error.to_string())
        })?;
        screen(&mut fields, endpoint)?;
        if let Some(input) =
            fields.json("input").filter(|_| endpoint == Endpoint::Responses).and_then(without_reasoning)
        {
            fields.set_json("input", input);
        }
        let missing = |name: &str| Refusal::invalid(format!("{name} is required.")).about(name);
        let content =
            if matches!(endpoint, Endpoint::Chat | Endpoint::Messages) { "messages" } else { "input" };
        let given = fields.json(content).ok_or_else(|| missing(content))?;
        if content == "messages" && !given.starts_with('[') {
            return Err(Refusal::invalid("messages must be a list.").about(content));
        }

        let mut findings = Findings::default();
        for name in [content, "instructions", "system", "prediction", "tools", "functions"] {
            fields.json(name).map(|json| findings.inspect(name, json)).transpose()?;
        }
        findings.asks_for_caching |= fields.json("cache_control").is_some();

        let mut output_cap = None;
        for name in ["max_tokens", "max_completion_tokens", "max_output_tokens"] {
            let cap = read::<u32>(&fields, name, "a whole number above zero")?;
            // Some servers read zero as no cap at all.
            if cap == Some(0) && endpoint != Endpoint::Messages {
                return Err(
                    Refusal::invalid(format!("{name} must be a whole number above zero.")).about(name)
                );
            }
            if output_cap.is_some() && cap.is_some() && cap != output_cap {
                return Err(Refusal::invalid(
                    "max_tokens and max_completion_tokens disagree. Send one of them.",
                )
                .about(name));
            }
            output_cap = cap.or(output_cap);
        }
        let choices = read(&fields, "n", "a whole number")?.unwrap_or(1);
        if !(1..=CHOICES_MAX).contains(&choices) {
            return Err(Refusal::invalid(format!("n must be between 1 and {CHOICES_MAX}.")).about("n"));
        }
        let service_tier =
            read::<String>(&fields, "service_tier", "text")?.and_then(|tier| match tier.as_str() {
                "auto" | "default" | "standard" | "standard_only" => None,
                "fast" => Some("priority".to_owned()),
                _ => Some(tier),
            });

        // No tokeniser makes more than one token of a byte.
        let text_bytes = bytes.len().saturating_sub(findings.encoded_bytes) as i64;
        let preamble = match endpoint {
            Endpoint::Embeddings => 0,
            _ if findings.tools.is_empty() => TEMPLATE_TOKENS_MAX,
            _ => TEMPLATE_TOKENS_MAX + TOOL_PREAMBLE_TOKENS_MAX,
        };
        let Findings { images, documents, .. } = findings;
        Ok(Self {
            endpoint,
            model: read(&fields, "model", "text")?.ok_or_else(|| missing("model"))?,
            tenants: [read(&fields, "tenant", "text")?, read(&fields, "tenant_id", "text")?]
                .into_iter()
                .flatten()
                .collect(),
            is_stream: read(&fields, "stream", "true or false")?.unwrap_or(false),
            wants_usage: read::<StreamOptions>(&fields, "stream_options", "an object")?
                .and_then(|options| options.include_usage)
                == Some(true),
            output_cap,
            choices,
            service_tier,
            input_expected: text_bytes / BYTES_PER_TOKEN
                + images * IMAGE_TOKENS.0
                + documents * DOCUMENT_TOKENS.0,
            input_max: text_bytes + preamble + images * IMAGE_TOKENS.1 + documents * DOCUMENT_TOKENS.1,
            findings,
            fields,
        })
    }
}

/// The tokens in a piece of generated text, when the provider gives no count.
pub fn estimate_output(bytes: usize) -> i64 {
    if bytes == 0 { 0 } else { (bytes as i64 / BYTES_PER_TOKEN).max(1) }
}
