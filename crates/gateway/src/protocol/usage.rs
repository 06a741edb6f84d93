//! Reads a provider's token counts into classes that never overlap.

use bulkhead_domain::usage::Tokens;
use serde::Deserialize;

use super::Protocol;

/// The usage object of any of the four endpoints.
#[derive(Default, Deserialize)]
pub struct Usage {
    prompt_tokens: Option<u32>,
    input_tokens: Option<u32>,
    completion_tokens: Option<u32>,
    output_tokens: Option<u32>,
    prompt_tokens_details: Option<Details>,
    input_tokens_details: Option<Details>,
    completion_tokens_details: Option<Details>,
    output_tokens_details: Option<Details>,
    cache_read_input_tokens: Option<u32>,
    cache_creation_input_tokens: Option<u32>,
    cache_creation: Option<LongLived>,
    pub service_tier: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Details {
    cached_tokens: Option<u32>,
    cache_write_tokens: Option<u32>,
    cache_write_tokens_details: Option<LongLived>,
    reasoning_tokens: Option<u32>,
    thinking_tokens: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
struct LongLived {
    #[serde(alias = "ephemeral_1h_input_tokens")]
    ttl_12h_tokens: Option<u32>,
}

/// The counts reported so far. Streams report running totals, so a later figure replaces an earlier one.
#[derive(Default)]
pub struct Counts {
    input: Option<u32>,
    cache_read: Option<u32>,
    cache_write: Option<u32>,
    cache_write_long: Option<u32>,
    pub output: Option<u32>,
    reasoning: Option<u32>,
}

impl Counts {
    pub fn update(&mut self, usage: &Usage) {
        let input = usage.prompt_tokens_details.or(usage.input_tokens_details).unwrap_or_default();
        let output = usage.completion_tokens_details.or(usage.output_tokens_details).unwrap_or_default();
        let long_lived =
            input.cache_write_tokens_details.or(usage.cache_creation).and_then(|part| part.ttl_12h_tokens);
        *self = Self {
            input: usage.prompt_tokens.or(usage.input_tokens).or(self.input),
            cache_read: input.cached_tokens.or(usage.cache_read_input_tokens).or(self.cache_read),
            cache_write: input.cache_write_tokens.or(usage.cache_creation_input_tokens).or(self.cache_write),
            cache_write_long: long_lived.or(self.cache_write_long),
            output: usage.completion_tokens.or(usage.output_tokens).or(self.output),
            reasoning: output.reasoning_tokens.or(output.thinking_tokens).or(self.reasoning),
        };
    }

    pub fn has_input(&self) -> bool {
        self.input.is_some()
    }

    /// The tokens by class, with `input_guess` where the provider gave no count, and `output` in all.
    pub fn tokens(&self, protocol: Protocol, input_guess: i64, output: i64) -> Tokens {
        let count = |count: Option<u32>| i64::from(count.unwrap_or(0));
        let (mut input, mut cached_input, mut written) =
            (self.input.map_or(input_guess, i64::from), count(self.cache_read), count(self.cache_write));
        // OpenAI's input includes cache reads and writes; Anthropic's excludes them.
        if protocol == Protocol::OpenAi {
            cached_input = cached_input.min(input);
            written = written.min(input - cached_input);
            input -= cached_input + written;
        }
        let (cache_write_long, reasoning) =
            (count(self.cache_write_long).min(written), count(self.reasoning).min(output));
        Tokens {
            input,
            cached_input,
            cache_write: written - cache_write_long,
            cache_write_long,
            output: output - reasoning,
            reasoning,
        }
    }
}
