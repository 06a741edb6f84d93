//! Group-commits usage events. One writer takes whatever has queued up while the last batch was being written.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bulkhead_domain::Money;
use bulkhead_domain::usage::{EventKind, Outcome};
use bulkhead_store::metering::Event;
use bulkhead_store::policy::SILENCE_MAX;
use bulkhead_store::{Error, Store};
use tokio::sync::{mpsc, oneshot};
use uuid::Uuid;

use crate::admission::{Admission, Ticket};
use crate::within_silence;

const BATCH_EVENTS_MAX: usize = 1_000;
const RETRY_AFTER: Duration = Duration::from_millis(100);
/// How long the end of an answer waits for its event to be committed.
const COMMIT_WAIT: Duration = Duration::from_secs(10);

struct Entry {
    event: Event,
    /// Whose lease covers the charge. A correction needs none.
    lease: Option<(Uuid, Ticket)>,
    committed: Option<oneshot::Sender<()>>,
    /// What the call cost beyond the `lost` row that was written in its place.
    unrecorded_cost: Money,
}

impl Entry {
    fn correction(event: Event) -> Self {
        Self { event, lease: None, committed: None, unrecorded_cost: Money::ZERO }
    }

    /// Its lease was reclaimed while the call ran.
    fn is_late(&self, gateway: Uuid) -> bool {
        self.lease.as_ref().is_some_and(|(holder, _)| *holder != gateway)
    }
}

pub struct Ledger {
    entries: mpsc::UnboundedSender<Entry>,
}

pub struct Writer {
    store: Store,
    admission: Arc<Admission>,
    /// Bounded by the calls admitted, and admission stops when this writer stalls.
    entries: mpsc::UnboundedReceiver<Entry>,
    batch: i64,
}

impl Ledger {
    pub fn new(store: Store, admission: Arc<Admission>) -> (Self, Writer) {
        let (sender, entries) = mpsc::unbounded_channel();
        (Self { entries: sender }, Writer { store, admission, entries, batch: 0 })
    }

    /// Commits the event and settles the ticket. On `false` the client must get an error in place of its ending:
    /// the event is still written when the database allows, and its charge is then reversed.
    pub async fn record(&self, event: Event, gateway: Uuid, ticket: Ticket) -> bool {
        let (committed, mut answer) = oneshot::channel();
        let _ = self.entries.send(Entry {
            event,
            lease: Some((gateway, ticket)),
            committed: Some(committed),
            unrecorded_cost: Money::ZERO,
        });
        match tokio::time::timeout(COMMIT_WAIT, &mut answer).await {
            Ok(answer) => answer.is_ok(),
            Err(_) => {
                answer.close();
                answer.try_recv().is_ok()
            }
        }
    }
}

impl Writer {
    pub async fn run(mut self) {
        let mut entries = Vec::new();
        while self.entries.recv_many(&mut entries, BATCH_EVENTS_MAX).await > 0 {
            let mut batches = vec![std::mem::take(&mut entries)];
            while let Some(mut batch) = batches.pop() {
                match self.commit(&mut batch).await {
                    Ok(()) => {
                        batches.extend(Some(settle(batch)).filter(|corrections| !corrections.is_empty()))
                    }
                    // Halving finds an event that the database will never take, without failing the rest.
                    Err(_) if batch.len() > 1 => batches.extend([batch.split_off(batch.len() / 2), batch]),
                    Err(error) => {
                        tracing::error!(%error, event = ?batch[0].event, "the ledger refused an event")
                    }
                }
            }
        }
    }

    /// Tries until the batch is committed or its data is refused.
    async fn commit(&mut self, batch: &mut [Entry]) -> Result<(), Error> {
        let (began, mut stalled) = (Instant::now(), false);
        let result = loop {
            match within_silence(self.append(batch)).await {
                Ok(true) => break Ok(()),
                Err(error @ Error::Invalid(_)) => break Err(error),
                // The heartbeat is about to find that out, and join again.
                Ok(false) => {}
                Err(error) => tracing::warn!(%error, "cannot write to the ledger"),
            }
            stalled = began.elapsed() >= SILENCE_MAX;
            self.admission.set_ledger_stalled(stalled);
            tokio::time::sleep(RETRY_AFTER).await;
        };
        if stalled {
            self.admission.set_ledger_stalled(false);
        }
        result
    }

    async fn append(&mut self, batch: &mut [Entry]) -> Result<bool, Error> {
        let gateway = self.admission.gateway();
        for entry in batch.iter_mut().filter(|entry| entry.is_late(gateway)) {
            // The budget that this call had reserved may since have gone to another.
            entry.event.charge = Money::ZERO;
        }
        self.batch += 1;
        if !self
            .store
            .append(gateway, self.batch, &batch.iter().map(|entry| &entry.event).collect::<Vec<_>>())
            .await?
        {
            return Ok(false);
        }
        // The row may be the journal's, or that of an earlier try whose answer never came.
        for entry in batch.iter_mut().filter(|entry| entry.is_late(gateway)) {
            let (cost, charge) = self.store.recorded(&entry.event).await?;
            (entry.unrecorded_cost, entry.event.charge) = (entry.event.cost - cost, charge);
        }
        Ok(true)
    }
}

/// Returns the corrections that must follow: a charge is reversed when its client stopped waiting for the commit.
fn settle(batch: Vec<Entry>) -> Vec<Entry> {
    let mut corrections = Vec::new();
    for Entry { event, lease, committed, unrecorded_cost } in batch {
        if let Some((_, ticket)) = lease {
            ticket.settle(event.charge, event.tokens.total());
        }
        let is_too_late = committed.is_some_and(|committed| committed.send(()).is_err());
        if is_too_late && event.outcome == Outcome::Ok && event.charge != Money::ZERO {
            corrections.push(Entry::correction(event.correction(
                EventKind::Reversal,
                Money::ZERO,
                -event.charge,
            )));
        }
        if unrecorded_cost != Money::ZERO {
            corrections.push(Entry::correction(event.correction(
                EventKind::LateCost,
                unrecorded_cost,
                Money::ZERO,
            )));
        }
    }
    corrections
}
