//! One call to a model, from arrival to settlement. Every route that can reach a provider goes through here.

mod exchange;
mod plan;
mod queue;
mod request;
mod run;
mod settle;

use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::post;
use bulkhead_domain::usage::Endpoint;
use bulkhead_store::TenantContext;
use chrono::{DateTime, Utc};
use plan::Plan;
pub use request::Request;
use run::Run;
use tokio::sync::oneshot;

use crate::protocol::request::Body;
use crate::{Caller, Gateway, Refusal, protocol};

type Reply = oneshot::Sender<Result<Response, Refusal>>;

pub fn routes() -> Router<Gateway> {
    let handler = |endpoint| {
        post(
            async move |State(gateway): State<Gateway>,
                        Caller(context): Caller,
                        request: axum::extract::Request| {
                let (parts, body) = request.into_parts();
                gateway.call(context, Request::receive(endpoint, &parts.headers, body).await?).await
            },
        )
    };
    // Anthropic's SDK adds /v1 to a base URL that may already end in it.
    let router = Router::new().route("/v1/v1/messages", handler(Endpoint::Messages));
    Endpoint::ALL.iter().fold(router, |router, endpoint| {
        router.route(&format!("/v1/{}", protocol::path(*endpoint)), handler(*endpoint))
    })
}

struct Call<'a> {
    gateway: &'a Gateway,
    request: &'a Request,
    context: TenantContext,
    /// Decides the call's period and price.
    arrived_at: DateTime<Utc>,
    arrived: Instant,
    queued: Duration,
    /// Gone once the response has begun.
    reply: Option<Reply>,
    /// The configured model and the provider, once known.
    routed: Option<(String, String)>,
}

impl Gateway {
    /// Runs the call in a task of its own, so that it is settled even when its client leaves.
    pub(crate) async fn call(&self, context: TenantContext, request: Request) -> Result<Response, Refusal> {
        let (reply, answer) = oneshot::channel();
        let gateway = self.clone();
        self.0.calls.spawn(async move {
            let (arrived_at, arrived, reply) = (gateway.now(), Instant::now(), Some(reply));
            let mut call = Call {
                gateway: &gateway,
                request: &request,
                context,
                arrived_at,
                arrived,
                queued: Duration::ZERO,
                reply,
                routed: None,
            };
            if let Err(refusal) = call.run().await {
                call.refuse(refusal);
            }
        });
        answer.await.unwrap_or_else(|_| {
            Err(bulkhead_store::Error::Internal("a call ended without an answer".into()).into())
        })
    }
}

impl Call<'_> {
    async fn run(&mut self) -> Result<(), Refusal> {
        let request = self.request;
        let body = Body::read(request.endpoint, &request.body)?;
        if body.is_stream && !request.may_stream {
            return Err(Refusal::invalid("A call in a batch cannot stream.").about("stream"));
        }
        if self.context.model(&body.model).is_none() {
            self.context = self.gateway.latest(&self.context).await?;
        }
        let mut plan = self.plan(&body)?;
        let run = Run::join(self.gateway, &self.context, request, &body).await?;
        let (ticket, admitted) = self.admit(&body, &mut plan, run.as_ref()).await?;
        if let Some(run) = run {
            run.take_step(self.gateway, &self.context).await?;
        }
        self.exchange(&body, &plan, ticket, admitted).await
    }

    fn plan(&mut self, body: &Body<'_>) -> Result<Plan, Refusal> {
        let plan = Plan::new(&self.context, body, self.arrived_at);
        let provider = plan.as_ref().map_or("", |plan| &plan.routes[0].provider.name);
        self.routed = self.context.model(&body.model).map(|model| (model.name.clone(), provider.to_owned()));
        plan
    }

    /// Resolves when the client leaves, or the gateway can wait for the call no longer.
    async fn abandoned(&mut self) -> Refusal {
        let left = async {
            match &mut self.reply {
                Some(reply) => reply.closed().await,
                None => std::future::pending().await,
            }
        };
        match self.gateway.0.cut_off.run_until_cancelled(left).await {
            Some(()) => Refusal::new(
                StatusCode::REQUEST_TIMEOUT,
                "client_left",
                "The client closed the connection before it had an answer.",
            ),
            None => stopping(),
        }
    }

    fn refuse(self, refusal: Refusal) {
        let holder = (self.context.tenant_id(), self.context.identity());
        if let Some(mut record) = refusal.record(self.context.request_id(), self.arrived_at, Some(holder)) {
            let (model, provider) = self.routed.unzip();
            (record.model, record.endpoint, record.lane) =
                (model, Some(self.request.endpoint), self.request.lane);
            (record.queue_ms, record.policy_version) =
                (milliseconds(self.queued), Some(self.context.policy_version()));
            self.gateway.0.traffic.refused(record, &provider.unwrap_or_default());
        }
        let _ = self.reply.map(|reply| reply.send(Err(refusal.on_record())));
    }
}

fn stopping() -> Refusal {
    Refusal::unavailable("The gateway is shutting down. Try again.")
}

/// Saturates where the ledger's columns do.
fn milliseconds(duration: Duration) -> u32 {
    duration.as_millis().min(i32::MAX as u128) as u32
}
