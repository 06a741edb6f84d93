//! Every tenant's standing, kept between requests. Each request first re-reads those that can have changed,
//! so the roster is never behind the database, and costs what the busy tenants cost, not what all do.

use std::collections::HashMap;

use bulkhead_domain::period::local_day;
use chrono::{DateTime, Utc};
use rust_decimal::Decimal;
use serde::Deserialize;
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};
use uuid::Uuid;

use super::quotas::GAUGES;
use super::standing::{Facts, Standing, THROTTLED, read_facts, this_minute};
use crate::rows::select;
use crate::{Result, Store};

pub(crate) type KeptRoster = Mutex<Option<Roster>>;

/// `$1` to `$3` are the last [`Marks`]' `policy`, `fold` and `moves`; NULL the first time.
/// Whatever [`read_facts`] reads must either change a mark or make its tenant live.
const CHANGES: &str = "
    marks AS (SELECT version AS policy, (SELECT coalesce(max(fold), 0) FROM tenant_folds) AS fold,
                     (SELECT md5(string_agg(plans::text, '' ORDER BY id))::uuid FROM plans) AS plans,
                     (SELECT coalesce(sum(version), 0) FROM routes WHERE version > 1) AS moves
              FROM policy_clock)
    SELECT to_json(marks) AS marks,
           array(SELECT tenant_id FROM tenant_versions WHERE version > $1
                 UNION SELECT tenant_id FROM tenant_folds WHERE fold > $2
                 UNION SELECT tenant_id FROM routes WHERE version > 1 AND moves <> $3) AS changed,
           array(SELECT tenant_id FROM tenant_load
                 UNION SELECT scope_id FROM gauges
                 UNION SELECT tenant_id FROM throttled
                 UNION SELECT tenant_id FROM ledger_cursors, usage_of(writer, folded_through, 9223372036854775807)) AS live
    FROM marks";

/// Counters that only rise, in order of commit, and a digest of the plans.
#[derive(Clone, Copy, Deserialize)]
struct Marks {
    policy: i64,
    fold: i64,
    moves: i64,
    plans: Option<Uuid>,
}

impl Marks {
    /// A plan can change every tenant, and a restored database sets the counters back.
    fn continues(self, last: Self) -> bool {
        self.plans == last.plans && self.policy >= last.policy && self.fold >= last.fold
    }
}

#[derive(Deserialize)]
struct Changes {
    marks: Marks,
    changed: Vec<Uuid>,
    /// Those with state that changes, or expires, without changing a mark.
    live: Vec<Uuid>,
}

pub(super) struct Entry {
    facts: Facts,
    pub standing: Standing,
    pub lowercase_name: String,
    /// The part of the monthly budget that is spent.
    pub budget_used: Option<Decimal>,
}

impl Entry {
    fn new(facts: Facts, minute: DateTime<Utc>) -> Self {
        let standing = facts.standing(minute);
        let summary = &standing.summary;
        let used = |budget: Decimal| summary.spend.charged.0.checked_div(budget).unwrap_or(Decimal::MAX);
        Self {
            lowercase_name: summary.name.to_lowercase(),
            budget_used: summary.budget.map(|budget| used(budget.0)),
            standing,
            facts,
        }
    }
}

pub(crate) struct Roster {
    minute: DateTime<Utc>,
    marks: Marks,
    live: Vec<Uuid>,
    pub(super) entries: HashMap<Uuid, Entry>,
}

impl Roster {
    fn stale(&self, changes: &Changes, minute: DateTime<Utc>) -> Vec<Uuid> {
        let mut stale = [&changes.changed[..], &changes.live, &self.live].concat();
        if minute != self.minute {
            let standings = self.entries.values().map(|entry| &entry.standing);
            let day_ended = standings.filter(|standing| local_day(minute, standing.zone) != standing.today);
            stale.extend(day_ended.map(|standing| standing.summary.id));
        }
        stale.sort_unstable();
        stale.dedup();
        stale
    }

    /// Forecasts move with the clock alone.
    fn entries_at(mut self, minute: DateTime<Utc>) -> HashMap<Uuid, Entry> {
        if minute != self.minute {
            self.entries.values_mut().for_each(|entry| entry.standing = entry.facts.standing(minute));
        }
        self.entries
    }
}

impl Store {
    pub(super) async fn roster(&self) -> Result<MappedMutexGuard<'_, Roster>> {
        let mut kept = self.roster.lock().await;
        let minute = this_minute();
        let last = kept.as_ref();

        // One snapshot, so that the marks describe exactly the facts that are read.
        let mut snapshot = self.control.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
        let changes: Changes = select(&format!("WITH {GAUGES}, {THROTTLED}, {CHANGES}"))
            .bind(last.map(|last| last.marks.policy))
            .bind(last.map(|last| last.marks.fold))
            .bind(last.map(|last| last.marks.moves))
            .one(&mut *snapshot)
            .await?;
        let stale =
            last.filter(|last| changes.marks.continues(last.marks)).map(|last| last.stale(&changes, minute));
        let fresh = read_facts(&mut snapshot, stale.as_deref(), minute).await?;
        snapshot.commit().await?;

        // Nothing below can fail or be cancelled half way.
        let mut entries = stale.and(kept.take()).map(|last| last.entries_at(minute)).unwrap_or_default();
        entries.extend(fresh.into_iter().map(|facts| (facts.id(), Entry::new(facts, minute))));
        let roster = Roster { minute, marks: changes.marks, live: changes.live, entries };
        Ok(MutexGuard::map(kept, |kept| kept.insert(roster)))
    }
}
