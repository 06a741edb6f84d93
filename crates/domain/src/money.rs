//! Exact amounts, written as decimal strings.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};
use std::str::FromStr;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// An exact amount in the platform's currency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String, example = "12.50")]
pub struct Money(pub Decimal);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum AmountError {
    #[error("{0:?} is not an amount; write digits and a decimal point, such as \"12.50\"")]
    Malformed(String),
    #[error("{0} is negative")]
    Negative(Money),
    #[error("{0} is above the largest amount allowed, 1,000,000,000,000")]
    TooLarge(Money),
    #[error("{0} has more than {max} decimal places", max = Money::ENTERED_DECIMALS_MAX)]
    TooFine(Money),
}

impl Money {
    pub const ZERO: Self = Self(Decimal::ZERO);
    const ENTERED_MAX: i64 = 1_000_000_000_000;
    const ENTERED_DECIMALS_MAX: u32 = 9;

    /// Bounds a price or budget that a person typed, so that sums of charges stay exact in 28 digits.
    pub fn check_entered(self) -> Result<Self, AmountError> {
        if self < Self::ZERO {
            Err(AmountError::Negative(self))
        } else if self.0 > Decimal::from(Self::ENTERED_MAX) {
            Err(AmountError::TooLarge(self))
        } else if self.0.normalize().scale() > Self::ENTERED_DECIMALS_MAX {
            Err(AmountError::TooFine(self))
        } else {
            Ok(self)
        }
    }
}

/// Every significant digit, and at least two decimals.
impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut amount = self.0.normalize();
        if amount.scale() < 2 {
            amount.rescale(2);
        }
        amount.fmt(f)
    }
}

impl FromStr for Money {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        Decimal::from_str_exact(text.trim()).map(Self).map_err(|_| AmountError::Malformed(text.to_owned()))
    }
}

impl TryFrom<String> for Money {
    type Error = AmountError;

    fn try_from(text: String) -> Result<Self, AmountError> {
        text.parse()
    }
}

impl From<Money> for String {
    fn from(money: Money) -> Self {
        money.to_string()
    }
}

impl From<Decimal> for Money {
    fn from(amount: Decimal) -> Self {
        Self(amount)
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Neg for Money {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn money(text: &str) -> Money {
        text.parse().unwrap()
    }

    #[test]
    fn prints_every_digit_and_at_least_two_decimals() {
        for (text, printed) in
            [("1", "1.00"), ("0.100000", "0.10"), ("0.0000004", "0.0000004"), ("-0", "0.00")]
        {
            assert_eq!(money(text).to_string(), printed);
        }
    }

    #[test]
    fn a_binary_float_is_not_an_amount() {
        assert!(serde_json::from_str::<Money>("0.1").is_err());
        assert_eq!(serde_json::from_str::<Money>("\"0.1\"").unwrap(), money("0.10"));
    }

    #[test]
    fn entered_amounts_are_bounded() {
        assert!(matches!("1,50".parse::<Money>(), Err(AmountError::Malformed(_))));
        assert!(matches!(money("-1").check_entered(), Err(AmountError::Negative(_))));
        assert!(matches!(money("1000000000001").check_entered(), Err(AmountError::TooLarge(_))));
        assert!(matches!(money("0.0000000001").check_entered(), Err(AmountError::TooFine(_))));
    }
}
