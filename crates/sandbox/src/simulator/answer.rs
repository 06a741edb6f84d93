//! What the simulator says, before it is put in any protocol's shape.

use serde_json::{Map, Value, json};

use super::{Behaviour, Fault};

const WORDS: [&str; 12] = [
    "This",
    "answer",
    "comes",
    "from",
    "Bulkhead's",
    "simulated",
    "provider;",
    "no",
    "real",
    "model",
    "wrote",
    "it.",
];

pub struct Answer {
    pub id: String,
    pub model: Value,
    pub created: i64,
    pub input_tokens: u32,
    /// One for each output token: words, or parts of the tool's arguments.
    pub pieces: Vec<String>,
    /// The name of the tool that the answer calls, if it does.
    pub tool: Option<Value>,
    /// The request's output cap ended the answer.
    pub capped: bool,
    pub service_tier: Option<String>,
    scripted_usage: Option<Value>,
    hides_usage: bool,
}

/// An answer as server-sent events.
pub struct Frames {
    pub opening: Vec<String>,
    pub tokens: Vec<String>,
    pub closing: Vec<String>,
    /// Sent in place of the rest by [`Fault::ErrorAfter`].
    pub error: String,
}

impl Answer {
    pub fn compose(request: &Value, behaviour: &Behaviour) -> Self {
        let cap = ["max_completion_tokens", "max_output_tokens", "max_tokens"]
            .iter()
            .find_map(|field| request[field].as_u64());
        let cap = cap.map_or(usize::MAX, |cap| cap as usize);
        let tool = tool_to_call(request);
        let (pieces, length): (Vec<String>, usize) = match tool {
            Some(tool) => {
                let parts: Vec<_> = arguments(tool).split_inclusive([':', ',']).map(str::to_owned).collect();
                (parts.iter().take(cap).cloned().collect(), parts.len())
            }
            None => {
                let length = behaviour.output_tokens as usize;
                let word =
                    |index| format!("{}{}", if index == 0 { "" } else { " " }, WORDS[index % WORDS.len()]);
                ((0..length.min(cap)).map(word).collect(), length)
            }
        };
        let prompt_bytes: usize = ["system", "instructions", "messages", "input"]
            .iter()
            .map(|field| text_bytes(&request[field]))
            .sum();
        Self {
            id: format!("sim{:016x}", fastrand::u64(..)),
            model: request["model"].clone(),
            created: chrono::Utc::now().timestamp(),
            input_tokens: behaviour.input_tokens.unwrap_or(prompt_bytes.div_ceil(4) as u32),
            capped: pieces.len() < length,
            pieces,
            tool: tool.map(|tool| tool["name"].clone()),
            service_tier: behaviour.service_tier.clone(),
            scripted_usage: behaviour.usage.clone(),
            hides_usage: behaviour.fault == Some(Fault::NoUsage),
        }
    }

    pub fn text(&self) -> String {
        self.pieces.concat()
    }

    /// The usage to report, given the true counts in the protocol's shape. Null when there is to be none.
    pub fn usage(&self, counted: Value) -> Value {
        if self.hides_usage { Value::Null } else { self.scripted_usage.clone().unwrap_or(counted) }
    }
}

/// The first tool on offer, unless the conversation already holds a tool's result.
fn tool_to_call(request: &Value) -> Option<&Value> {
    let last = request["messages"]
        .as_array()
        .or(request["input"].as_array())
        .and_then(|turns| turns.last())
        .unwrap_or(&Value::Null);
    let answered = last["role"] == "tool"
        || last["type"] == "function_call_output"
        || last["content"][0]["type"] == "tool_result";
    let declined = request["tool_choice"] == "none" || request["tool_choice"]["type"] == "none";
    let tool = request["tools"].get(0).filter(|_| !answered && !declined)?;
    Some(tool.get("function").unwrap_or(tool))
}

fn arguments(tool: &Value) -> String {
    let schema = tool.get("parameters").unwrap_or(&tool["input_schema"]);
    let names = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    Value::Object(names.map(|name| (name.clone(), json!("simulated"))).collect()).to_string()
}

/// The bytes of prompt text, leaving out roles, part types and images.
pub fn text_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Number(_) => 4,
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(fields) => {
            ["content", "text", "output"].iter().filter_map(|name| fields.get(*name)).map(text_bytes).sum()
        }
        Value::Null | Value::Bool(_) => 0,
    }
}

pub fn data_frame(data: &Value) -> String {
    format!("data: {data}\n\n")
}

/// A frame whose `event:` line repeats the data's `type`.
pub fn named_frame(data: &Value) -> String {
    format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap_or_default())
}

/// Leaves out top-level fields that are null, as providers do.
pub fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}
