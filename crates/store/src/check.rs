//! Checks on what people type. Each error names the field.

use std::ops::RangeInclusive;

use bulkhead_domain::limits::Limits;
use chrono::{DateTime, Datelike, Utc};
use url::Url;

use crate::{Error, Result};

pub(crate) const NAME_MAX: usize = 200;
pub(crate) const REASON_MAX: usize = 2000;
const URL_MAX: usize = 2000;
const YEARS: RangeInclusive<i32> = 1970..=9000;

/// Trimmed and not empty. It may run over several lines.
pub(crate) fn text<'a>(field: &str, value: &'a str, characters_max: usize) -> Result<&'a str> {
    let value = value.trim();
    if value.is_empty() {
        Err(Error::Invalid(format!("{field} cannot be empty.")))
    } else if value.chars().count() > characters_max {
        Err(Error::Invalid(format!("{field} is longer than {characters_max} characters.")))
    } else if value.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()) {
        Err(Error::Invalid(format!("{field} cannot contain control characters.")))
    } else {
        Ok(value)
    }
}

/// One short line.
pub(crate) fn name<'a>(field: &str, value: &'a str) -> Result<&'a str> {
    let value = text(field, value, NAME_MAX)?;
    if value.contains(char::is_control) {
        return Err(Error::Invalid(format!("{field} must be one line, without tabs.")));
    }
    Ok(value)
}

/// A reason that may be left out or blank.
pub(crate) fn reason(value: Option<&str>) -> Result<Option<&str>> {
    value.filter(|value| !value.trim().is_empty()).map(|value| text("reason", value, REASON_MAX)).transpose()
}

pub(crate) fn within(field: &str, value: u32, range: RangeInclusive<u32>) -> Result<u32> {
    if !range.contains(&value) {
        return Err(Error::Invalid(format!("{field} must be from {} to {}.", range.start(), range.end())));
    }
    Ok(value)
}

pub(crate) fn year(field: &str, date: &impl Datelike) -> Result<()> {
    if !YEARS.contains(&date.year()) {
        return Err(Error::Invalid(format!(
            "{field} must be in a year from {} to {}.",
            YEARS.start(),
            YEARS.end()
        )));
    }
    Ok(())
}

pub(crate) fn future(field: &str, at: DateTime<Utc>) -> Result<()> {
    if at <= Utc::now() {
        return Err(Error::Invalid(format!("{field} is in the past.")));
    }
    year(field, &at)
}

pub(crate) fn limits(limits: &Limits) -> Result<()> {
    limits.check().map_err(|why| Error::Invalid(format!("limits.{why}.")))
}

/// An http or https address with no credentials in it, since addresses are shown and audited.
pub(crate) fn web_address(field: &str, value: &str) -> Result<Url> {
    Url::parse(text(field, value, URL_MAX)?)
        .ok()
        .filter(|url| {
            matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none()
        })
        .ok_or_else(|| {
            Error::Invalid(format!("{field} must be an http or https address, with no user or password."))
        })
}

/// For `map_err`: turns a broken unique or foreign key into a conflict with this message.
pub(crate) fn conflict(message: impl Into<String>) -> impl FnOnce(sqlx::Error) -> Error {
    move |error| match error.as_database_error() {
        Some(cause) if cause.is_unique_violation() || cause.is_foreign_key_violation() => {
            Error::Conflict(message.into())
        }
        _ => error.into(),
    }
}
