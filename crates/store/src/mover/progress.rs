//! How far each step of a move has come. The heartbeat saves it, for the console and for a mover that takes over.

use bulkhead_api::migrations::{MigrationStep, MigrationStepKind as Step, MigrationStepState as State};
use chrono::Utc;
use parking_lot::Mutex;
use sqlx::types::Json;

use crate::Result;

pub(super) struct Progress(Mutex<Vec<MigrationStep>>);

impl Progress {
    /// The steps of a move of about `rows` rows that has not begun.
    pub(super) fn planned(rows: u64) -> Vec<MigrationStep> {
        let pending = |&step| MigrationStep {
            step,
            state: State::Pending,
            started_at: None,
            finished_at: None,
            rows: 0,
            rows_total: matches!(step, Step::Copy | Step::Verify).then_some(rows),
            bytes: 0,
        };
        Step::ALL.iter().map(pending).collect()
    }

    pub(super) fn resume(mut steps: Vec<MigrationStep>) -> Self {
        steps
            .iter_mut()
            .filter(|step| step.state == State::Running)
            .for_each(|step| step.state = State::Stopped);
        Self(Mutex::new(steps))
    }

    /// Runs `work` as `step`, unless an earlier mover finished it.
    pub(super) async fn once(&self, step: Step, work: impl Future<Output = Result<()>>) -> Result<()> {
        let done = self.0.lock().iter().any(|entry| entry.step == step && entry.state == State::Done);
        if done { Ok(()) } else { self.run(step, work).await }
    }

    pub(super) async fn run(&self, step: Step, work: impl Future<Output = Result<()>>) -> Result<()> {
        self.update(step, |entry| {
            (entry.state, entry.started_at, entry.finished_at) = (State::Running, Some(Utc::now()), None);
            (entry.rows, entry.bytes) = (0, 0);
        });
        let outcome = work.await;
        self.update(step, |entry| {
            entry.state = if outcome.is_ok() { State::Done } else { State::Stopped };
            entry.finished_at = Some(Utc::now());
            if outcome.is_ok() {
                entry.rows_total = entry.rows_total.and(Some(entry.rows));
            }
        });
        outcome
    }

    /// Adds to the step that is running.
    pub(super) fn advance(&self, rows: u64, bytes: u64) {
        if let Some(entry) = self.0.lock().iter_mut().find(|entry| entry.state == State::Running) {
            entry.rows += rows;
            entry.bytes += bytes;
        }
    }

    pub(super) fn steps(&self) -> Json<Vec<MigrationStep>> {
        Json(self.0.lock().clone())
    }

    fn update(&self, step: Step, change: impl FnOnce(&mut MigrationStep)) {
        self.0.lock().iter_mut().find(|entry| entry.step == step).map(change);
    }
}
