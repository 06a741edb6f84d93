//! The limits that can be set on the platform, a plan, a tenant, a project or a user.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Money, named_enum};

named_enum! {
    /// Who a limit belongs to.
    pub enum Level { Platform, Tenant, Project, User, Provider }
}

named_enum! {
    pub enum LimitKind {
        MonthlyBudget,
        DailyBudget,
        Rpm,
        Tpm,
        Concurrency,
        TokensPerRequest,
        /// Calls waiting at one gateway.
        Queue,
        BatchJobs,
        RunSteps,
        RunSeconds,
        /// The monthly budget plus the plan's grace: the only budget that binds a critical project.
        GraceBudget,
        /// The part of a provider's slots that long contexts may fill.
        LongSlots,
    }
}

impl LimitKind {
    /// The name as it reads in a sentence.
    pub fn label(self) -> &'static str {
        match self {
            Self::MonthlyBudget => "monthly budget",
            Self::DailyBudget => "daily budget",
            Self::Rpm => "requests per minute",
            Self::Tpm => "tokens per minute",
            Self::Concurrency => "concurrent calls",
            Self::TokensPerRequest => "tokens per request",
            Self::Queue => "waiting calls",
            Self::BatchJobs => "open batch jobs",
            Self::RunSteps => "steps per run",
            Self::RunSeconds => "seconds per run",
            Self::GraceBudget => "monthly budget with grace",
            Self::LongSlots => "slots for long contexts",
        }
    }

    pub fn is_budget(self) -> bool {
        matches!(self, Self::MonthlyBudget | Self::DailyBudget | Self::GraceBudget)
    }

    /// Counted over the last 60 seconds.
    pub fn is_rate(self) -> bool {
        matches!(self, Self::Rpm | Self::Tpm)
    }
}

/// An absent limit does not bind; zero allows nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub monthly_budget: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub daily_budget: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rpm: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tpm: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub concurrency: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_per_request: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch_jobs: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_steps: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_seconds: Option<u32>,
}

impl Limits {
    /// A tenant's limits: its own where set, else its plan's.
    pub fn or(&self, plan: &Self) -> Self {
        Self {
            monthly_budget: self.monthly_budget.or(plan.monthly_budget),
            daily_budget: self.daily_budget.or(plan.daily_budget),
            rpm: self.rpm.or(plan.rpm),
            tpm: self.tpm.or(plan.tpm),
            concurrency: self.concurrency.or(plan.concurrency),
            tokens_per_request: self.tokens_per_request.or(plan.tokens_per_request),
            queue: self.queue.or(plan.queue),
            batch_jobs: self.batch_jobs.or(plan.batch_jobs),
            run_steps: self.run_steps.or(plan.run_steps),
            run_seconds: self.run_seconds.or(plan.run_seconds),
        }
    }

    pub fn get(&self, kind: LimitKind) -> Option<Decimal> {
        let count = match kind {
            LimitKind::MonthlyBudget => return self.monthly_budget.map(|budget| budget.0),
            LimitKind::DailyBudget => return self.daily_budget.map(|budget| budget.0),
            LimitKind::Rpm => self.rpm,
            LimitKind::Tpm => self.tpm,
            LimitKind::Concurrency => self.concurrency,
            LimitKind::TokensPerRequest => self.tokens_per_request,
            LimitKind::Queue => self.queue,
            LimitKind::BatchJobs => self.batch_jobs,
            LimitKind::RunSteps => self.run_steps,
            LimitKind::RunSeconds => self.run_seconds,
            LimitKind::GraceBudget | LimitKind::LongSlots => None,
        };
        count.map(Decimal::from)
    }

    /// Refuses a budget that is negative, too large or too fine.
    pub fn check(&self) -> Result<(), String> {
        for (name, budget) in [("monthly_budget", self.monthly_budget), ("daily_budget", self.daily_budget)] {
            budget.map(Money::check_entered).transpose().map_err(|error| format!("{name}: {error}"))?;
        }
        Ok(())
    }
}
