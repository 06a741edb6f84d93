//! Numbers as they read in a sentence.

use bulkhead_domain::Money;
use bulkhead_domain::limits::LimitKind;
use rust_decimal::Decimal;

/// An amount for a budget, a count for any other limit.
pub(crate) fn figure(kind: LimitKind, value: Decimal) -> String {
    if kind.is_budget() { Money(value).to_string() } else { value.normalize().to_string() }
}

/// "1 read", "3 reads".
pub(crate) fn counted(count: impl Into<i64>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// In the largest unit that loses nothing: "2 hours", "90 minutes".
pub(crate) fn duration(seconds: u32) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| seconds >= *size && seconds.is_multiple_of(*size))
        .unwrap_or((1, "second"));
    counted(seconds / size, unit)
}
