//! OpenAI responses.

use serde_json::{Value, json};

use super::answer::{Answer, Frames, named_frame, without_nulls};

pub fn whole(answer: &Answer) -> Value {
    let (input, output) = (answer.input_tokens as usize, answer.pieces.len());
    let usage = answer.usage(json!({
        "input_tokens": input, "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": output, "output_tokens_details": {"reasoning_tokens": 0}, "total_tokens": input + output,
    }));
    let status = if answer.capped { "incomplete" } else { "completed" };
    response(answer, status, json!([item(answer, Some(&answer.text()))]), usage)
}

pub fn frames(answer: &Answer) -> Frames {
    let (text, ending) = (answer.text(), whole(answer));
    let mut sequence = 0..;
    let mut event = |kind: &str, mut fields: Value| {
        fields["type"] = kind.into();
        fields["sequence_number"] = sequence.next().into();
        named_frame(&fields)
    };
    let within = |name: &str, value: Value| json!({"item_id": item_id(answer), "output_index": 0, "content_index": 0, "logprobs": [], name: value});
    let is_text = answer.tool.is_none();

    let mut opening = vec![
        event(
            "response.created",
            json!({"response": response(answer, "in_progress", json!([]), Value::Null)}),
        ),
        event("response.output_item.added", json!({"output_index": 0, "item": item(answer, None)})),
    ];
    if is_text {
        opening.push(event("response.content_part.added", within("part", text_part(""))));
    }
    let delta = if is_text { "response.output_text.delta" } else { "response.function_call_arguments.delta" };
    let tokens = answer.pieces.iter().map(|piece| event(delta, within("delta", json!(piece)))).collect();
    let mut closing = if is_text {
        vec![
            event("response.output_text.done", within("text", json!(text))),
            event("response.content_part.done", within("part", text_part(&text))),
        ]
    } else {
        vec![event("response.function_call_arguments.done", within("arguments", json!(text)))]
    };
    closing.push(event(
        "response.output_item.done",
        json!({"output_index": 0, "item": item(answer, Some(&text))}),
    ));
    closing.push(event(
        if answer.capped { "response.incomplete" } else { "response.completed" },
        json!({"response": ending}),
    ));
    let error =
        event("error", json!({"code": "server_error", "message": "A simulated failure.", "param": null}));
    Frames { opening, tokens, closing, error }
}

fn response(answer: &Answer, status: &str, output: Value, usage: Value) -> Value {
    without_nulls(json!({
        "id": format!("resp_{}", answer.id), "object": "response", "created_at": answer.created, "model": answer.model,
        "status": status, "incomplete_details": (status == "incomplete").then(|| json!({"reason": "max_output_tokens"})),
        "output": output, "parallel_tool_calls": true, "tool_choice": "auto", "tools": [], "service_tier": answer.service_tier, "usage": usage,
    }))
}

fn item_id(answer: &Answer) -> String {
    format!("{}_{}", if answer.tool.is_some() { "fc" } else { "msg" }, answer.id)
}

/// `text` is absent while the item is still being written.
fn item(answer: &Answer, text: Option<&str>) -> Value {
    let (id, status) = (item_id(answer), if text.is_some() { "completed" } else { "in_progress" });
    match &answer.tool {
        Some(name) => json!({
            "type": "function_call", "id": id, "status": status, "call_id": format!("call_{}", answer.id),
            "name": name, "arguments": text.unwrap_or_default(),
        }),
        None => {
            json!({"type": "message", "id": id, "status": status, "role": "assistant", "content": Vec::from_iter(text.map(text_part))})
        }
    }
}

fn text_part(text: &str) -> Value {
    json!({"type": "output_text", "text": text, "annotations": []})
}
