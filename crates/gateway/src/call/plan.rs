//! Checks a call against its caller's policy, and works out where it may go and the most it can cost.

use std::sync::Arc;

use axum::http::StatusCode;
use bulkhead_domain::Money;
use bulkhead_domain::catalog::{Dialect, Feature, allows};
use bulkhead_domain::limits::LimitKind;
use bulkhead_domain::usage::Endpoint;
use bulkhead_store::policy::{Price, Selection};
use bulkhead_store::{Route, TenantContext};
use chrono::{DateTime, Utc};
use rust_decimal::Decimal;

use crate::admission::claims::{self, Claim};
use crate::protocol::request::Body;
use crate::protocol::{self, Protocol};
use crate::{Refusal, models};

pub struct Plan {
    /// In order of preference; never empty.
    pub routes: Vec<Route>,
    pub price: Arc<Price>,
    /// For each choice. Absent for embeddings.
    pub output_cap: Option<u32>,
    pub output_max: i64,
    pub hold: Money,
    pub claims: Vec<Claim>,
}

impl Plan {
    pub fn new(context: &TenantContext, body: &Body<'_>, at: DateTime<Utc>) -> Result<Self, Refusal> {
        check_entitlements(context, body)?;
        let model = context.model(&body.model).ok_or_else(|| models::not_found(&body.model))?;
        let refuse = |code, why: &str| {
            Refusal::new(StatusCode::BAD_REQUEST, code, format!("The model {} {why}.", model.name))
                .about("model")
        };

        let output_cap = match (model.max_output_tokens, body.endpoint) {
            (None, Endpoint::Embeddings) => None,
            (Some(_), Endpoint::Embeddings) => {
                return Err(refuse("invalid_request", "does not make embeddings"));
            }
            (None, _) => return Err(refuse("invalid_request", "makes only embeddings")),
            (Some(most), _) if body.output_cap > Some(most) => {
                return Err(refuse(
                    "invalid_request",
                    &format!("gives at most {most} output tokens, so the cap must be no higher"),
                ));
            }
            (Some(most), _) => body.output_cap.or(Some(most)),
        };
        let price = model
            .price_at(at)
            .ok_or_else(|| refuse("model_not_priced", "has no price, so it cannot be used yet"))?
            .clone();
        let tier = body.service_tier.as_deref();
        if let Some(tier) = tier.filter(|tier| !price.price.has_service_tier(tier)) {
            return Err(refuse("model_not_priced", "has no price for that service tier")
                .quoting(tier)
                .about("service_tier"));
        }

        let mut routes = context.routes(model);
        if routes.is_empty() {
            return Err(Refusal::forbidden(format!(
                "No provider of the model {} is allowed for your organisation and region.",
                model.name
            )));
        }
        routes.retain(|route| Protocol::from(route.provider.kind) == Protocol::from(body.endpoint));
        if routes.is_empty() {
            let other = if body.endpoint == Endpoint::Messages { "OpenAI's API" } else { "/v1/messages" };
            return Err(refuse("invalid_request", &format!("is served only through {other}")));
        }
        // A self-hosted server would fetch the address from inside the company's network.
        routes.retain(|route| !body.findings.has_remote_media || route.provider.dialect == Dialect::Openai);
        if routes.is_empty() {
            return Err(refuse("invalid_request", "does not fetch media; send it as a data: URL"));
        }

        let output_max = i64::from(output_cap.unwrap_or(0)) * i64::from(body.choices);
        let tokens = body.input_expected + output_max;
        let kind = LimitKind::TokensPerRequest;
        if let Some((level, _, limit)) =
            context.limit(kind).into_iter().find(|(_, _, limit)| *limit < tokens.into())
        {
            let breach =
                claims::breach(context, level, kind, [limit, Decimal::ZERO, Decimal::ZERO, tokens.into()]);
            return Err(Refusal::breach(breach, context.currency(), at));
        }
        let hold = price.price.worst_case(tier, body.input_max, output_max);
        Ok(Self {
            claims: claims::on_limits(context, at, hold, tokens),
            routes,
            price,
            output_cap,
            output_max,
            hold,
        })
    }
}

fn check_entitlements(context: &TenantContext, body: &Body<'_>) -> Result<(), Refusal> {
    for tenant in &body.tenants {
        context.confirm(Selection { tenant: Some(tenant), ..Selection::default() })?;
    }
    context.require(protocol::feature(body.endpoint))?;
    if body.findings.images + body.findings.documents > 0 {
        context.require(Feature::Images)?;
    }
    if !body.findings.tools.is_empty() {
        context.require(Feature::Tools)?;
    }
    check_tools(&context.entitlements().tools, body, "Your plan does not allow this tool.")
}

pub fn check_tools(allowed: &Option<Vec<String>>, body: &Body<'_>, why: &str) -> Result<(), Refusal> {
    match body.findings.tools.iter().find(|tool| !allows(allowed, *tool)) {
        Some(tool) => Err(Refusal::forbidden(why).quoting(tool).about("tools")),
        None => Ok(()),
    }
}
