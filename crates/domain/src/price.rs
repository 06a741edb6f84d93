//! Tariffs: what tokens cost us, or what a tenant is charged for them.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Money;
use crate::usage::Tokens;

const RATE_MAX: i64 = 100_000_000;
const VARIANTS_MAX: usize = 16;

/// Rates per million tokens. A class with no rate of its own takes that of `input` or `output`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tariff {
    pub input: Money,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_input: Option<Money>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<Money>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write_long: Option<Money>,
    /// Only an embedding model may leave it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<Money>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Money>,
    /// In a variant: the provider's service tier that these rates are for, such as `priority` or `flex`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service_tier: Option<String>,
    /// In a variant: these rates cover the whole call once its input is longer than this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub above_input_tokens: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    pub variants: Vec<Tariff>,
}

impl Tariff {
    /// The rates for a call: its service tier's if there are any, and the highest threshold that it passed.
    pub fn select(&self, service_tier: Option<&str>, input_tokens: i64) -> &Self {
        self.variants
            .iter()
            .filter(|variant| {
                variant.service_tier.is_none() || variant.service_tier.as_deref() == service_tier
            })
            .filter(|variant| variant.above_input_tokens.is_none_or(|above| input_tokens > i64::from(above)))
            .max_by_key(|variant| (variant.service_tier.is_some(), variant.above_input_tokens))
            .unwrap_or(self)
    }

    pub fn has_service_tier(&self, tier: &str) -> bool {
        self.variants.iter().any(|variant| variant.service_tier.as_deref() == Some(tier))
    }

    /// Names selected rates in the ledger: `standard`, `priority`, `standard>200000`.
    pub fn name(&self) -> String {
        let tier = self.service_tier.as_deref().unwrap_or("standard");
        self.above_input_tokens.map_or_else(|| tier.to_owned(), |above| format!("{tier}>{above}"))
    }

    /// The rate of each class, in the order of the fields of [`Tokens`].
    pub fn rates(&self) -> [Money; 6] {
        let cache_write = self.cache_write.unwrap_or(self.input);
        let output = self.output.unwrap_or_default();
        [
            self.input,
            self.cached_input.unwrap_or(self.input),
            cache_write,
            self.cache_write_long.unwrap_or(cache_write),
            output,
            self.reasoning.unwrap_or(output),
        ]
    }

    /// Exactly what `tokens` come to at these rates.
    pub fn amount(&self, tokens: &Tokens) -> Money {
        let Tokens { input, cached_input, cache_write, cache_write_long, output, reasoning } = *tokens;
        let counts = [input, cached_input, cache_write, cache_write_long, output, reasoning];
        let used = counts.into_iter().zip(self.rates()).filter(|(count, _)| *count != 0);
        used.map(|(count, rate)| per_million(count, rate)).sum()
    }

    /// The most that a call within these bounds can come to, however the provider classes its tokens.
    pub fn worst_case(&self, service_tier: Option<&str>, input_max: i64, output_max: i64) -> Money {
        let reachable = self.variants.iter().filter(|variant| {
            (variant.service_tier.is_none() || variant.service_tier.as_deref() == service_tier)
                && variant.above_input_tokens.is_none_or(|above| input_max > i64::from(above))
        });
        let dearest = |tariff: &Self| {
            let [input, cached, write, write_long, output, reasoning] = tariff.rates();
            per_million(input_max, input.max(cached).max(write).max(write_long))
                + per_million(output_max, output.max(reasoning))
        };
        reachable.map(dearest).fold(dearest(self), Money::max)
    }

    /// Refuses rates out of range, and a model that generates text but has no output rate.
    pub fn check(&self, generates: bool) -> Result<(), String> {
        if self.service_tier.is_some() || self.above_input_tokens.is_some() {
            return Err("service_tier and above_input_tokens belong in an entry of variants".into());
        }
        if self.variants.len() > VARIANTS_MAX {
            return Err(format!("a tariff has at most {VARIANTS_MAX} variants"));
        }
        for (index, variant) in self.variants.iter().enumerate() {
            if !variant.variants.is_empty()
                || (variant.service_tier.is_none() && variant.above_input_tokens.is_none())
            {
                return Err(
                    "a variant needs service_tier or above_input_tokens, and has no variants of its own"
                        .into(),
                );
            }
            if self.variants[..index].iter().any(|earlier| earlier.name() == variant.name()) {
                return Err(format!("the variant {} is listed twice", variant.name()));
            }
        }
        for tariff in self.variants.iter().chain([self]) {
            if generates && tariff.output.is_none() {
                return Err("the output rate is missing; write \"0\" if output is free".into());
            }
            for rate in tariff.rates() {
                if rate.check_entered().map_err(|error| error.to_string())?.0 > Decimal::from(RATE_MAX) {
                    return Err(format!(
                        "{rate} is above the highest rate allowed, {RATE_MAX} per million tokens"
                    ));
                }
            }
        }
        Ok(())
    }
}

fn per_million(tokens: i64, rate: Money) -> Money {
    Money(Decimal::new(tokens, 6) * rate.0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn tariff() -> Tariff {
        serde_json::from_value(json!({
            "input": "2", "cached_input": "0.2", "cache_write": "2.5", "output": "10",
            "variants": [
                {"above_input_tokens": 1000, "input": "4", "output": "15"},
                {"service_tier": "priority", "input": "6", "output": "30", "reasoning": "40"},
            ],
        }))
        .unwrap()
    }

    #[test]
    fn each_class_is_priced_at_its_own_rate() {
        let tokens = Tokens {
            input: 1,
            cached_input: 10,
            cache_write: 100,
            cache_write_long: 2,
            output: 3,
            reasoning: 4,
        };
        assert_eq!(tariff().amount(&tokens).to_string(), "0.000329");
    }

    #[test]
    fn long_contexts_and_service_tiers_select_their_variant() {
        let tariff = tariff();
        assert_eq!(tariff.select(None, 1000).name(), "standard");
        assert_eq!(tariff.select(Some("default"), 1001).name(), "standard>1000");
        assert_eq!(tariff.select(Some("priority"), 5).name(), "priority");
    }

    #[test]
    fn no_split_of_the_tokens_exceeds_the_worst_case() {
        let (tariff, mut random) = (tariff(), fastrand::Rng::with_seed(1));
        for _ in 0..2000 {
            let [input, cached_input, cache_write, cache_write_long, output, reasoning] =
                [(); 6].map(|()| random.i64(0..500));
            let tokens = Tokens { input, cached_input, cache_write, cache_write_long, output, reasoning };
            let tier = random.bool().then_some("priority");
            let bound = tariff.worst_case(tier, tokens.all_input() + random.i64(0..99), output + reasoning);
            assert!(tariff.select(tier, tokens.all_input()).amount(&tokens) <= bound, "{tokens:?}");
        }
    }
}
