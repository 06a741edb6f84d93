//! Walks a request's messages and tools once, counting what has a price and refusing what reaches state at the provider.
//!
//! One provider account serves many tenants, and the provider cannot tell whose object an id names.

use std::fmt;

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::object::Text;
use crate::Refusal;

/// Their values are the tenant's own JSON, which no provider interprets.
const OPAQUE: [&str; 7] =
    ["parameters", "input_schema", "output_schema", "input_examples", "arguments", "input", "format"];

/// `uuid` is vLLM's key for media that it has seen before, from any caller.
const STATE: [&str; 13] = [
    "uuid",
    "file_id",
    "file_ids",
    "container",
    "container_id",
    "vector_store_ids",
    "approval_request_id",
    "connector_id",
    "skill_id",
    "tunnel_id",
    "encrypted_content",
    "audio",
    "tools",
];

/// vLLM acts on these keys whatever the part's type says.
const UNPRICED: [&str; 8] = [
    "video_url",
    "audio_url",
    "input_audio",
    "image_embeds",
    "audio_embeds",
    "video_embeds",
    "prompt_embeds",
    "image_pil",
];

const IMAGES: [&str; 3] = ["image_url", "input_image", "image"];
const DOCUMENTS: [&str; 3] = ["file", "input_file", "document"];
/// Parts, items and tools that carry their own content and cost only tokens.
const PLAIN: [&str; 28] = [
    "text",
    "input_text",
    "output_text",
    "refusal",
    "message",
    "function",
    "function_call",
    "function_call_output",
    "custom",
    "custom_tool_call",
    "custom_tool_call_output",
    "tool_use",
    "tool_result",
    "thinking",
    "redacted_thinking",
    "reasoning",
    "reasoning_text",
    "summary_text",
    "base64",
    "url",
    "content",
    "ephemeral",
    "direct",
    "search_result",
    "char_location",
    "page_location",
    "content_block_location",
    "search_result_location",
];
/// Anthropic defines these tools, but the client runs them.
const CLIENT_TOOLS: [&str; 4] = ["bash_", "text_editor_", "computer_2", "memory_"];

#[derive(Default)]
pub struct Findings {
    pub images: i64,
    pub documents: i64,
    /// Bytes of encoded media, which say nothing about tokens.
    pub encoded_bytes: usize,
    /// The provider would have to fetch something.
    pub has_remote_media: bool,
    pub asks_for_caching: bool,
    pub tools: Vec<String>,
    refusal: Option<Refusal>,
}

impl Findings {
    pub fn inspect(&mut self, field: &str, json: &str) -> Result<(), Refusal> {
        let walk =
            Walk { findings: self, is_tools: matches!(field, "tools" | "functions"), parent: "", key: field };
        match walk.deserialize(&mut serde_json::Deserializer::from_str(json)) {
            Ok(_) => Ok(()),
            Err(error) => Err(self.refusal.take().unwrap_or_else(|| {
                Refusal::invalid("The request is nested too deeply, or has malformed text.")
                    .quoting(&error.to_string())
            }))
            .map_err(|refusal| refusal.about(field)),
        }
    }

    fn refuse<E: Error>(&mut self, refusal: Refusal) -> E {
        self.refusal = Some(refusal);
        E::custom("refused")
    }
}

pub fn stateful(name: &str) -> Refusal {
    Refusal::invalid(format!(
        "{name} refers to state kept at the provider, which is not available here. Send the content itself."
    ))
}

/// What the enclosing object needs to know of one of its values.
#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Null,
    Type(&'static str),
    Text(usize),
    Other,
}

struct Walk<'a> {
    findings: &'a mut Findings,
    is_tools: bool,
    parent: &'a str,
    key: &'a str,
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = Seen;

    fn deserialize<D: serde::Deserializer<'de>>(self, deserializer: D) -> Result<Seen, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = Seen;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Seen, E> {
        Ok(Seen::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Seen, E> {
        Ok(Seen::Other)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Seen, E> {
        Ok(Seen::Other)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Seen, E> {
        Ok(Seen::Other)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Seen, E> {
        Ok(Seen::Other)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Seen, E> {
        let findings = self.findings;
        match (self.parent, self.key) {
            (_, "type") => {
                let known = IMAGES.iter().chain(&DOCUMENTS).chain(&PLAIN).find(|known| **known == text);
                let known = known
                    .or_else(|| CLIENT_TOOLS.iter().find(|start| self.is_tools && text.starts_with(**start)));
                return known.map(|known| Seen::Type(known)).ok_or_else(|| {
                    let why = "This type of part, item or tool is not supported: it keeps state at the provider, or has no price here.";
                    findings.refuse(Refusal::invalid(why).quoting(text))
                });
            }
            (_, "name") if self.is_tools => findings.tools.push(text.to_owned()),
            (_, "file_data") => findings.encoded_bytes += text.len(),
            (_, "image_url" | "file_url") | ("image_url" | "source", "url") => match text.split_once(':') {
                Some(("data", _)) => findings.encoded_bytes += text.len(),
                Some(("https" | "http", _)) => findings.has_remote_media = true,
                _ => {
                    return Err(
                        findings.refuse(Refusal::invalid("A media URL must start with https: or data:."))
                    );
                }
            },
            _ => {}
        }
        Ok(Seen::Text(text.len()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Seen, A::Error> {
        while items.next_element_seed(Walk { findings: self.findings, ..self })?.is_some() {}
        Ok(Seen::Other)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Seen, A::Error> {
        let (mut kind, mut has_id, mut has_content, mut data_bytes) = (None, false, false, 0);
        while let Some(Text(key)) = map.next_key()? {
            if OPAQUE.contains(&key.as_ref()) {
                map.next_value::<IgnoredAny>()?;
                continue;
            }
            let seen = map.next_value_seed(Walk {
                findings: self.findings,
                is_tools: self.is_tools,
                parent: self.key,
                key: &key,
            })?;
            match (key.as_ref(), seen) {
                ("type", _) if kind.is_some() => {
                    return Err(self.findings.refuse(Refusal::invalid("An object has two types.")));
                }
                (_, Seen::Null) => {}
                (_, Seen::Type(name)) => kind = Some(name),
                (key, _) if STATE.contains(&key) => return Err(self.findings.refuse(stateful(key))),
                (key, _) if UNPRICED.contains(&key) => {
                    return Err(self.findings.refuse(Refusal::invalid(format!("{key} is not supported."))));
                }
                ("id", _) => has_id = true,
                ("content", _) => has_content = true,
                ("data", Seen::Text(bytes)) => data_bytes = bytes,
                ("cache_control", _) => self.findings.asks_for_caching = true,
                _ => {}
            }
        }
        // An item's type is optional, and a bare id is then a reference. So is the id of a reasoning item.
        if self.key == "input"
            && has_id
            && (kind == Some("reasoning") || (matches!(kind, None | Some("message")) && !has_content))
        {
            return Err(self.findings.refuse(stateful("An input item's id")));
        }
        match kind {
            Some("base64") => self.findings.encoded_bytes += data_bytes,
            Some(kind) if IMAGES.contains(&kind) => self.findings.images += 1,
            Some(kind) if DOCUMENTS.contains(&kind) => self.findings.documents += 1,
            _ => {}
        }
        // vLLM reads a part by its keys when it has no type.
        if kind.is_none() && self.key == "content" {
            return Err(self.findings.refuse(Refusal::invalid("Each content part needs a type.")));
        }
        Ok(Seen::Other)
    }
}
