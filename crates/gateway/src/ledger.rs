//! Group-commits usage events. One writer takes whatever has queued up while the last batch was being written.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bulkhead_domain::Money;
use bulkhead_domain::usage::Outcome;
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
    /// Whose lease covers the charge. A reversal needs none.
    lease: Option<(Uuid, Ticket)>,
    committed: Option<oneshot::Sender<()>>,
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
        let _ =
            self.entries.send(Entry { event, lease: Some((gateway, ticket)), committed: Some(committed) });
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
                    Ok(()) => batches.extend(Some(settle(batch)).filter(|reversals| !reversals.is_empty())),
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
            let gateway = self.admission.gateway();
            for entry in batch
                .iter_mut()
                .filter(|entry| entry.lease.as_ref().is_some_and(|(holder, _)| *holder != gateway))
            {
                // The budget that this call had reserved may since have gone to another.
                entry.event.charge = Money::ZERO;
            }
            self.batch += 1;
            let events: Vec<_> = batch.iter().map(|entry| &entry.event).collect();
            match within_silence(self.store.append(gateway, self.batch, &events)).await {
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
}

/// Returns reversals for the answers whose clients stopped waiting for the commit.
fn settle(batch: Vec<Entry>) -> Vec<Entry> {
    let mut reversals = Vec::new();
    for Entry { event, lease, committed } in batch {
        if let Some((_, ticket)) = lease {
            ticket.settle(event.charge, event.tokens.total());
        }
        let is_too_late = committed.is_some_and(|committed| committed.send(()).is_err());
        if is_too_late && event.outcome == Outcome::Ok && event.charge != Money::ZERO {
            reversals.push(Entry { event: event.reversal(), lease: None, committed: None });
        }
    }
    reversals
}
