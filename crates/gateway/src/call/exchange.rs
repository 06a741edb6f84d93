//! Talks to providers for an admitted call: retries and fails over until an answer begins, then relays it.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::Response;
use backon::{BackoffBuilder, ExponentialBuilder};
use bulkhead_domain::limits::LimitKind;
use bulkhead_domain::usage::{Attempt, Outcome};
use bulkhead_store::Route;
use bytes::Bytes;
use tokio::sync::mpsc;

use super::plan::Plan;
use super::queue::is_long;
use super::settle::Settlement;
use super::{Call, milliseconds, stopping};
use crate::Refusal;
use crate::admission::{Admitted, Ticket, claims};
use crate::protocol::Protocol;
use crate::protocol::answer::{Meter, error_frame};
use crate::protocol::request::Body;
use crate::upstream::{Answer, Failure, Piece, Stream};

/// Tries at the last provider, after its first.
const RETRIES: usize = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
/// A client that reads nothing for this long has left.
const CLIENT_SILENCE_MAX: Duration = Duration::from_secs(60);
const PIECES_BUFFERED: usize = 8;

impl Call<'_> {
    pub(super) async fn exchange(
        &mut self,
        body: &Body<'_>,
        plan: &Plan,
        ticket: Ticket,
        admitted: Admitted,
    ) -> Result<(), Refusal> {
        let mut settlement = Settlement::open(self, body, plan, ticket, admitted.gateway);
        let (answer, mut meter) = match self.first_answer(body, plan, &mut settlement).await {
            Ok(answer) => answer,
            Err((refusal, meter)) => {
                let outcome = if meter.is_some() { Outcome::Interrupted } else { Outcome::Failed };
                settlement.close(self, meter.as_ref(), outcome).await;
                return Err(refusal.on_record());
            }
        };

        match answer {
            Answer::Whole(bytes) => {
                if !settlement
                    .close(
                        self,
                        Some(&meter),
                        if self.has_left() { Outcome::Interrupted } else { Outcome::Ok },
                    )
                    .await
                {
                    return Err(unrecorded().on_record());
                }
                self.respond(admitted, "application/json", bytes.into());
            }
            Answer::Stream(first, stream) => {
                let (client, mut pieces) = mpsc::channel(PIECES_BUFFERED);
                let pieces = futures_util::stream::poll_fn(move |task| {
                    pieces.poll_recv(task).map(|piece| piece.map(Ok::<_, Infallible>))
                });
                self.respond(admitted, "text/event-stream", axum::body::Body::from_stream(pieces));
                let ending = self.relay(first, stream, &mut meter, &client, &mut settlement).await;
                let outcome = if ending.is_ok() { Outcome::Ok } else { Outcome::Interrupted };
                let is_recorded = settlement.close(self, Some(&meter), outcome).await;
                let last = ending.and_then(|ending| if is_recorded { Ok(ending) } else { Err(unrecorded()) });
                let last = last.unwrap_or_else(|refusal| {
                    error_frame(body.endpoint, &refusal, self.context.request_id())
                });
                let _ = client.send_timeout(last, CLIENT_SILENCE_MAX).await;
            }
        }
        Ok(())
    }

    /// A failure comes with a meter when the provider had the call in hand, and so will bill its input.
    async fn first_answer(
        &mut self,
        body: &Body<'_>,
        plan: &Plan,
        settlement: &mut Settlement,
    ) -> Result<(Answer, Meter), (Refusal, Option<Meter>)> {
        let (mut route, mut fallbacks) = (&plan.routes[0], plan.routes[1..].iter());
        let mut backoff = None;
        loop {
            let (began, mut meter) = (Instant::now(), Meter::new(body, plan.output_max));
            let tried = self.try_provider(route, body, plan, &mut meter).await;
            let (provider, ms) = (route.provider.name.clone(), milliseconds(began.elapsed()));
            let failure = match tried {
                Ok(Ok(answer)) => {
                    settlement.attempts.push(Attempt { provider, status: Some(200), ms, error: None });
                    return Ok((answer, meter));
                }
                Ok(Err(failure)) => failure,
                Err(abandoned) => {
                    settlement.attempts.push(Attempt { provider, status: None, ms, error: None });
                    return Err((abandoned, Some(meter)));
                }
            };
            settlement.attempts.push(Attempt {
                provider,
                status: failure.status,
                ms,
                error: Some(failure.cause.into()),
            });

            if self.has_left() || failure.is_callers_fault() {
                return Err((failure.refusal(), None));
            } else if let Some(fallback) = fallbacks.next() {
                settlement.ticket.leave_provider(0);
                let slots = claims::on_provider(&fallback.provider, is_long(body)).collect();
                self.admit_at(&settlement.ticket, &fallback.provider.name, slots)
                    .await
                    .map_err(|refusal| (refusal, None))?;
                route = fallback;
                settlement.move_to(route);
            } else {
                let delays = || {
                    ExponentialBuilder::new()
                        .with_min_delay(FIRST_BACKOFF)
                        .with_max_times(RETRIES)
                        .with_jitter()
                        .build()
                };
                match backoff.get_or_insert_with(delays).next().and_then(|delay| failure.retry_after(delay)) {
                    Some(delay) => tokio::time::sleep(delay).await,
                    None => return Err((failure.refusal(), None)),
                }
            }
            if self.has_left() {
                return Err((failure.refusal(), None));
            }
        }
    }

    /// A plain call runs on when its client leaves: the provider bills it either way, and only its answer has the count.
    async fn try_provider(
        &mut self,
        route: &Route,
        body: &Body<'_>,
        plan: &Plan,
        meter: &mut Meter,
    ) -> Result<Result<Answer, Failure>, Refusal> {
        let (gateway, request) = (self.gateway, self.request);
        let outbound = body.for_provider(route, plan.output_cap, self.context.cache_salt());
        let answer = gateway.0.upstream.call(route, body, &request.forwarded, outbound, meter);
        if !body.is_stream {
            return gateway.0.cut_off.run_until_cancelled(answer).await.ok_or_else(stopping);
        }
        tokio::select! {
            answer = answer => Ok(answer),
            refusal = self.abandoned() => Err(refusal),
        }
    }

    /// Passes tokens on as they come, and returns the ending unsent. Dropping the stream stops the provider.
    async fn relay(
        &self,
        mut piece: Piece,
        mut stream: Box<Stream>,
        meter: &mut Meter,
        client: &mpsc::Sender<Bytes>,
        settlement: &mut Settlement,
    ) -> Result<Bytes, Refusal> {
        let left = || Refusal::invalid("The client stopped reading the stream.");
        let relay = async {
            loop {
                match piece {
                    Piece::Tokens(bytes) => {
                        client.send_timeout(bytes, CLIENT_SILENCE_MAX).await.map_err(|_| left())?
                    }
                    Piece::Ending(bytes) => return Ok(bytes),
                }
                piece = tokio::select! {
                    biased;
                    () = client.closed() => return Err(left()),
                    piece = stream.next(meter) => piece.map_err(|failure| {
                        settlement.attempts.last_mut().into_iter().for_each(|attempt| attempt.error = Some(failure.cause.into()));
                        failure.refusal()
                    })?,
                };
            }
        };
        self.gateway.0.cut_off.run_until_cancelled(relay).await.unwrap_or_else(|| Err(stopping()))
    }

    fn has_left(&self) -> bool {
        self.reply.as_ref().is_none_or(|reply| reply.is_closed())
    }

    fn respond(&mut self, admitted: Admitted, content_type: &'static str, body: axum::body::Body) {
        let mut response = Response::new(body);
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, axum::http::HeaderValue::from_static(content_type));
        headers.insert(CACHE_CONTROL, axum::http::HeaderValue::from_static("no-store"));
        // Tells nginx not to gather a stream's tokens.
        headers.insert("x-accel-buffering", axum::http::HeaderValue::from_static("no"));
        for (kind, status) in [(LimitKind::Rpm, admitted.requests), (LimitKind::Tpm, admitted.tokens)] {
            if let Some(status) = status {
                Protocol::from(self.request.endpoint).describe_rate(headers, kind, status);
            }
        }
        let _ = self.reply.take().map(|reply| reply.send(Ok(response)));
    }
}

fn unrecorded() -> Refusal {
    Refusal::unavailable(
        "The answer could not be recorded, so it is withheld and will not be charged. Try again shortly.",
    )
}
