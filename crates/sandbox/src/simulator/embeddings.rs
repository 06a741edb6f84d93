//! OpenAI embeddings. Equal inputs get equal unit vectors; nearness means nothing else.

use std::hash::{DefaultHasher, Hash, Hasher};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::answer::{Answer, without_nulls};

const DIMENSIONS_DEFAULT: u64 = 8;
const DIMENSIONS_MAX: u64 = 4096;

pub fn whole(answer: &Answer, request: &Value) -> Value {
    let inputs = match &request["input"] {
        // A list of numbers is one input, given as tokens.
        Value::Array(inputs) if !inputs.iter().all(Value::is_number) => inputs.as_slice(),
        single => std::slice::from_ref(single),
    };
    let dimensions = request["dimensions"].as_u64().unwrap_or(DIMENSIONS_DEFAULT).min(DIMENSIONS_MAX);
    let data = inputs.iter().enumerate().map(|(index, input)| {
        let vector = vector(input, dimensions);
        let embedding = if request["encoding_format"] == "base64" {
            json!(
                BASE64_STANDARD.encode(vector.iter().flat_map(|part| part.to_le_bytes()).collect::<Vec<_>>())
            )
        } else {
            json!(vector)
        };
        json!({"object": "embedding", "index": index, "embedding": embedding})
    });
    let usage =
        answer.usage(json!({"prompt_tokens": answer.input_tokens, "total_tokens": answer.input_tokens}));
    without_nulls(
        json!({"object": "list", "model": answer.model, "data": data.collect::<Value>(), "usage": usage}),
    )
}

fn vector(input: &Value, dimensions: u64) -> Vec<f32> {
    let mut seed = DefaultHasher::new();
    input.to_string().hash(&mut seed);
    let mut random = fastrand::Rng::with_seed(seed.finish());
    let parts: Vec<f32> = (0..dimensions).map(|_| random.f32() - 0.5).collect();
    let length = parts.iter().map(|part| part * part).sum::<f32>().sqrt();
    parts.iter().map(|part| part / length).collect()
}
