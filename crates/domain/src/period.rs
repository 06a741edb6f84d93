//! Days and months as a tenant's time zone draws them.

use chrono::{DateTime, Datelike, Days, Months, NaiveDate, NaiveTime, TimeZone, Utc};
use chrono_tz::{GapInfo, Tz};

/// Whole local days, from `first` up to but not including `next`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Period {
    pub first: NaiveDate,
    pub next: NaiveDate,
}

impl Period {
    pub fn day(day: NaiveDate) -> Self {
        Self { first: day, next: day + Days::new(1) }
    }

    pub fn month_of(day: NaiveDate) -> Self {
        let first = day - Days::new(day.day0().into());
        Self { first, next: first + Months::new(1) }
    }

    pub fn starts_at(self, zone: Tz) -> DateTime<Utc> {
        start_of_day(self.first, zone)
    }

    pub fn ends_at(self, zone: Tz) -> DateTime<Utc> {
        start_of_day(self.next, zone)
    }
}

pub fn local_day(at: DateTime<Utc>, zone: Tz) -> NaiveDate {
    at.with_timezone(&zone).date_naive()
}

/// The day's first instant. Where clocks jump over midnight, that is the end of the jump.
pub fn start_of_day(day: NaiveDate, zone: Tz) -> DateTime<Utc> {
    let midnight = day.and_time(NaiveTime::MIN);
    zone.from_local_datetime(&midnight)
        .earliest()
        .or_else(|| GapInfo::new(&midnight, &zone)?.end)
        .map_or(midnight.and_utc(), |start| start.to_utc())
}

#[cfg(test)]
mod tests {
    use chrono_tz::{America::Santiago, Asia::Tokyo, Europe::Berlin};

    use super::*;

    fn at(text: &str) -> DateTime<Utc> {
        text.parse().unwrap()
    }

    #[test]
    fn a_month_ends_at_local_midnight() {
        for (instant, end) in [
            ("2026-07-31T14:59:59Z", "2026-07-31T15:00:00Z"),
            ("2026-07-31T15:00:00Z", "2026-08-31T15:00:00Z"),
            ("2028-02-10T00:00:00Z", "2028-02-29T15:00:00Z"),
        ] {
            assert_eq!(Period::month_of(local_day(at(instant), Tokyo)).ends_at(Tokyo), at(end));
        }
    }

    #[test]
    fn clock_change_days_are_as_long_as_they_really_are() {
        for (day, zone, hours) in
            [("2026-03-29", Berlin, 23), ("2026-10-25", Berlin, 25), ("2026-09-06", Santiago, 23)]
        {
            let day = Period::day(day.parse().unwrap());
            assert_eq!((day.ends_at(zone) - day.starts_at(zone)).num_hours(), hours);
        }
    }
}
