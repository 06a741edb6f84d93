//! OpenAI chat completions.

use serde_json::{Value, json};

use super::answer::{Answer, Frames, data_frame, without_nulls};

pub fn error(status: u16, message: &str) -> Value {
    let (kind, code) = match status {
        429 => ("rate_limit_error", Some("rate_limit_exceeded")),
        500.. => ("server_error", None),
        _ => ("invalid_request_error", None),
    };
    json!({"error": {"message": message, "type": kind, "param": null, "code": code}})
}

pub fn whole(answer: &Answer, request: &Value) -> Value {
    let message = match &answer.tool {
        Some(name) => {
            json!({"role": "assistant", "content": null, "tool_calls": [tool_call(answer, name, &answer.text())]})
        }
        None => json!({"role": "assistant", "content": answer.text()}),
    };
    let choices = each_choice(
        request,
        |index| json!({"index": index, "message": message, "finish_reason": finish_reason(answer)}),
    );
    envelope(answer, "chat.completion", choices, usage(answer, request))
}

pub fn frames(answer: &Answer, request: &Value, azure: bool) -> Frames {
    let chunk = |choices, usage| data_frame(&envelope(answer, "chat.completion.chunk", choices, usage));
    let delta = |delta: Value, finish: Option<&str>| {
        chunk(
            each_choice(request, |index| json!({"index": index, "delta": delta, "finish_reason": finish})),
            Value::Null,
        )
    };
    let mut opening = Vec::new();
    if azure {
        // Azure opens with a chunk that has no choices and is not the usage.
        opening.push(data_frame(&json!({"id": "", "object": "", "created": 0, "model": "", "choices": [], "prompt_filter_results": []})));
    }
    opening.push(match &answer.tool {
        Some(name) => delta(json!({"role": "assistant", "tool_calls": [tool_call(answer, name, "")]}), None),
        None => delta(json!({"role": "assistant", "content": ""}), None),
    });
    let tokens = answer.pieces.iter().map(|piece| match answer.tool {
        Some(_) => delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}), None),
        None => delta(json!({"content": piece}), None),
    });
    let mut closing = vec![delta(json!({}), Some(finish_reason(answer)))];
    let usage = usage(answer, request);
    if request["stream_options"]["include_usage"] == true && !usage.is_null() {
        closing.push(chunk(json!([]), usage));
    }
    closing.push("data: [DONE]\n\n".into());
    Frames {
        opening,
        tokens: tokens.collect(),
        closing,
        error: data_frame(&error(500, "A simulated failure.")),
    }
}

fn envelope(answer: &Answer, object: &str, choices: Value, usage: Value) -> Value {
    without_nulls(json!({
        "id": format!("chatcmpl-{}", answer.id), "object": object, "created": answer.created, "model": answer.model,
        "system_fingerprint": "simulated", "service_tier": answer.service_tier, "choices": choices, "usage": usage,
    }))
}

fn choice_count(request: &Value) -> u64 {
    request["n"].as_u64().unwrap_or(1).min(128)
}

fn each_choice(request: &Value, choice: impl Fn(u64) -> Value) -> Value {
    (0..choice_count(request)).map(choice).collect()
}

fn tool_call(answer: &Answer, name: &Value, arguments: &str) -> Value {
    json!({"index": 0, "id": format!("call_{}", answer.id), "type": "function", "function": {"name": name, "arguments": arguments}})
}

fn finish_reason(answer: &Answer) -> &'static str {
    match (answer.capped, &answer.tool) {
        (true, _) => "length",
        (false, Some(_)) => "tool_calls",
        (false, None) => "stop",
    }
}

fn usage(answer: &Answer, request: &Value) -> Value {
    let (input, output) =
        (u64::from(answer.input_tokens), answer.pieces.len() as u64 * choice_count(request));
    answer.usage(json!({"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output}))
}
