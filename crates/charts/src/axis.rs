//! Tick labels.

use serde::Deserialize;
use utoipa::ToSchema;

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[schema(as = ChartUnit)]
pub enum Unit {
    Money { symbol: String },
    Milliseconds,
    Count,
}

impl Unit {
    /// The top of an axis that has nothing above zero to show.
    pub(crate) fn idle_top(&self) -> f64 {
        match self {
            Self::Money { .. } => 1.0,
            Self::Milliseconds => 100.0,
            Self::Count => 4.0,
        }
    }

    pub(crate) fn tick(&self, value: f64) -> String {
        let sign = if value < 0.0 { "−" } else { "" };
        let size = value.abs();
        match self {
            Self::Money { symbol } if size < 1000.0 && trimmed(size).chars().nth_back(1) == Some('.') => {
                format!("{sign}{symbol}{size:.2}")
            }
            Self::Money { symbol } => format!("{sign}{symbol}{}", abbreviated(size)),
            Self::Milliseconds if size >= 1000.0 => format!("{sign}{} s", trimmed(size / 1000.0)),
            Self::Milliseconds => format!("{sign}{} ms", trimmed(size)),
            Self::Count => format!("{sign}{}", abbreviated(size)),
        }
    }
}

fn abbreviated(value: f64) -> String {
    [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(scale, _)| value >= *scale)
        .map_or_else(|| trimmed(value), |(scale, suffix)| format!("{}{suffix}", trimmed(value / scale)))
}

/// Without the binary noise that stepping along an axis leaves in the last digits.
fn trimmed(value: f64) -> String {
    format!("{value:.9}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_short_and_never_round_a_small_amount_to_zero() {
        let money = Unit::Money { symbol: "$".into() };
        for (value, tick) in
            [(0.0, "$0"), (0.1 + 0.2, "$0.30"), (4e-7, "$0.0000004"), (2500.0, "$2.5k"), (-20.0, "−$20")]
        {
            assert_eq!(money.tick(value), tick);
        }
        assert_eq!(Unit::Milliseconds.tick(500.0), "500 ms");
        assert_eq!(Unit::Milliseconds.tick(1500.0), "1.5 s");
    }
}
