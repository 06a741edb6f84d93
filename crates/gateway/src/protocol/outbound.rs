//! Turns a caller's body into the one that a particular provider gets.

use bulkhead_domain::catalog::Dialect;
use bulkhead_domain::usage::Endpoint;
use bulkhead_store::Route;
use bytes::Bytes;
use serde_json::json;
use serde_json::value::RawValue;

use super::object::Object;
use super::request::Body;

/// OpenAI caches no prompt shorter than this.
const CACHED_TOKENS_MIN: i64 = 1024;
const LABEL_CHARS_MAX: usize = 64;

impl Body<'_> {
    pub fn for_provider(&self, route: &Route, output_cap: Option<u32>, salt: &str) -> Bytes {
        let mut fields = self.fields.clone();
        fields.set("model", &route.upstream_model);
        ["tenant", "tenant_id", "cache_salt"].into_iter().for_each(|name| fields.remove(name));
        for name in ["user", "safety_identifier"] {
            if fields.json(name).is_some() {
                label(&mut fields, name, salt);
            }
        }
        if let Some(cap) = output_cap {
            self.bound(&mut fields, route.provider.dialect, cap);
            self.keep_apart(&mut fields, route, salt);
        }
        fields.to_json().into()
    }

    /// Makes the provider keep to the cap that was held for, store nothing, and report its usage.
    fn bound(&self, fields: &mut Object<'_>, dialect: Dialect, cap: u32) {
        match (self.endpoint, dialect) {
            // Ollama reads no other field.
            (Endpoint::Messages, _) | (Endpoint::Chat, Dialect::Compatible) => fields.set("max_tokens", cap),
            (Endpoint::Chat, _) if self.output_cap.is_none() => fields.set("max_completion_tokens", cap),
            (Endpoint::Responses, _) => fields.set("max_output_tokens", cap),
            _ => {}
        }
        if self.endpoint != Endpoint::Messages {
            fields.set("store", false);
        }
        if self.endpoint == Endpoint::Chat {
            // OpenAI takes metadata only with a stored completion.
            fields.remove("metadata");
            if self.is_stream {
                let mut options: Object<'_> =
                    self.fields.get("stream_options").ok().flatten().unwrap_or_default();
                options.set("include_usage", true);
                fields.set_json("stream_options", options.to_json());
            }
        }
    }

    /// A shared prompt cache would tell one tenant, by its timing and its counts, what another had sent.
    fn keep_apart(&self, fields: &mut Object<'_>, route: &Route, salt: &str) {
        let provider = &route.provider;
        let needs_marker = match (self.endpoint, provider.dialect) {
            (Endpoint::Messages, _) => {
                let mut metadata: Object<'_> = self.fields.get("metadata").ok().flatten().unwrap_or_default();
                label(&mut metadata, "user_id", salt);
                fields.set_json("metadata", metadata.to_json());
                // A self-hosted server caches without being asked.
                self.findings.asks_for_caching || provider.dialect == Dialect::Compatible
            }
            (_, Dialect::Compatible) => {
                label(fields, "prompt_cache_key", salt);
                fields.set("cache_salt", salt);
                // llama.cpp has no salt.
                fields.set("cache_prompt", false);
                false
            }
            (_, Dialect::Openai) => {
                // Azure's dated API refuses the key.
                if provider.api_version.is_some() {
                    fields.remove("prompt_cache_key")
                } else {
                    label(fields, "prompt_cache_key", salt)
                }
                self.input_max >= CACHED_TOKENS_MIN
            }
        };
        if needs_marker && route.own_key_id.is_none() {
            self.mark(fields, &format!("[ref {}]", &salt[salt.len() - 16..]));
        }
    }

    /// These providers match on the prompt's start alone, so the salt has to go there: before the tools, and before the text.
    fn mark(&self, fields: &mut Object<'_>, marker: &str) {
        if let Some(tools) = self.fields.json("tools").and_then(|tools| mark_first_tool(tools, marker)) {
            fields.set_json("tools", tools);
        }
        let (name, first) = match self.endpoint {
            Endpoint::Messages => ("system", json!({"type": "text", "text": marker})),
            Endpoint::Responses => ("instructions", json!({"role": "system", "content": marker})),
            _ => ("messages", json!({"role": "system", "content": marker})),
        };
        match self.fields.json(name).and_then(|json| json.strip_prefix('[')) {
            Some(rest) if rest.trim() != "]" => fields.set_json(name, format!("[{first},{rest}")),
            _ => prefix(fields, name, marker),
        }
    }
}

fn text(fields: &Object<'_>, name: &str) -> String {
    fields.get(name).ok().flatten().unwrap_or_default()
}

/// Puts a label of the caller's into the tenant's own namespace.
fn label(fields: &mut Object<'_>, name: &'static str, salt: &str) {
    let label: String =
        format!("{}{}", &salt[..16], text(fields, name)).chars().take(LABEL_CHARS_MAX).collect();
    fields.set(name, label);
}

fn prefix(fields: &mut Object<'_>, name: &'static str, marker: &str) {
    fields.set(name, format!("{marker}\n{}", text(fields, name)).trim_end());
}

fn mark_first_tool(tools: &str, marker: &str) -> Option<String> {
    let mut tools: Vec<String> = serde_json::from_str::<Vec<&RawValue>>(tools)
        .ok()?
        .into_iter()
        .map(|tool| tool.get().to_owned())
        .collect();
    // The tools that Anthropic defines have a dated type and take no description; they hold no text of the tenant's either.
    let (index, marked) = tools.iter().enumerate().find_map(|(index, tool)| {
        let original: Object<'_> = serde_json::from_str(tool).ok()?;
        let mut tool = original.clone();
        let kind = ["function", "custom", ""].into_iter().find(|kind| *kind == text(&original, "type"))?;
        match original.get::<Object<'_>>(kind).ok()? {
            Some(mut definition) => {
                prefix(&mut definition, "description", marker);
                tool.set_json(kind, definition.to_json());
            }
            None => prefix(&mut tool, "description", marker),
        }
        Some((index, tool.to_json()))
    })?;
    tools[index] = marked;
    Some(format!("[{}]", tools.join(",")))
}
