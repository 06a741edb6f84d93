//! Anthropic messages.

use serde_json::{Value, json};

use super::answer::{Answer, Frames, named_frame, without_nulls};

pub fn error(status: u16, message: &str) -> Value {
    let kind = match status {
        401 => "authentication_error",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    json!({"type": "error", "error": {"type": kind, "message": message}})
}

pub fn whole(answer: &Answer) -> Value {
    message(answer, json!([block(answer, &answer.text())]), Some(stop_reason(answer)), usage(answer))
}

pub fn frames(answer: &Answer) -> Frames {
    // The start reports the input, and the end only the output, which is cumulative.
    let mut first_usage = usage(answer);
    let last_usage = first_usage.as_object_mut().map(|usage| {
        let output = usage.insert("output_tokens".into(), json!(1));
        without_nulls(
            json!({"output_tokens": output, "output_tokens_details": usage.remove("output_tokens_details")}),
        )
    });
    let opening = [
        json!({"type": "message_start", "message": message(answer, json!([]), None, first_usage)}),
        json!({"type": "content_block_start", "index": 0, "content_block": block(answer, "")}),
        json!({"type": "ping"}),
    ];
    let tokens = answer.pieces.iter().map(|piece| {
        let delta = match answer.tool {
            Some(_) => json!({"type": "input_json_delta", "partial_json": piece}),
            None => json!({"type": "text_delta", "text": piece}),
        };
        named_frame(&json!({"type": "content_block_delta", "index": 0, "delta": delta}))
    });
    let closing = [
        json!({"type": "content_block_stop", "index": 0}),
        without_nulls(
            json!({"type": "message_delta", "delta": {"stop_reason": stop_reason(answer), "stop_sequence": null}, "usage": last_usage}),
        ),
        json!({"type": "message_stop"}),
    ];
    Frames {
        opening: opening.iter().map(named_frame).collect(),
        tokens: tokens.collect(),
        closing: closing.iter().map(named_frame).collect(),
        error: named_frame(&error(529, "A simulated failure.")),
    }
}

fn message(answer: &Answer, content: Value, stop_reason: Option<&str>, usage: Value) -> Value {
    without_nulls(json!({
        "id": format!("msg_{}", answer.id), "type": "message", "role": "assistant", "model": answer.model,
        "content": content, "stop_reason": stop_reason, "usage": usage,
    }))
}

fn block(answer: &Answer, text: &str) -> Value {
    match &answer.tool {
        Some(name) => {
            let input = serde_json::from_str(text).unwrap_or_else(|_| json!({}));
            json!({"type": "tool_use", "id": format!("toolu_{}", answer.id), "name": name, "input": input})
        }
        None => json!({"type": "text", "text": text}),
    }
}

fn stop_reason(answer: &Answer) -> &'static str {
    match (answer.capped, &answer.tool) {
        (true, _) => "max_tokens",
        (false, Some(_)) => "tool_use",
        (false, None) => "end_turn",
    }
}

fn usage(answer: &Answer) -> Value {
    let mut usage =
        answer.usage(json!({"input_tokens": answer.input_tokens, "output_tokens": answer.pieces.len()}));
    if let (Some(fields), Some(tier)) = (usage.as_object_mut(), &answer.service_tier) {
        fields.insert("service_tier".into(), json!(tier));
    }
    usage
}
