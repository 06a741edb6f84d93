//! The demo tenants' applications, calling the real gateway. Light enough to leave running on a laptop.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use reqwest::multipart::{Form, Part};
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::cast::{NOISY, OUTGROWING, Tenant};
use super::catalog::{EMBEDDING_MODEL, EVERYDAY_MODEL, MESSAGES_MODEL, SCARCE_MODEL, STANDARD_MODEL};
use super::files;
use crate::simulator::{Behaviour, Fault, Simulator};

/// Several times the slots of the provider that they call.
const NOISY_WORKERS: usize = 16;
/// Across the fleet, about one call a second besides the noisy tenant's.
const SECONDS_BETWEEN_CALLS_PER_DAILY_JOB: f64 = 400.0;
const AFTER_REFUSAL: Duration = Duration::from_secs(5);
const BETWEEN_WRITES: Duration = Duration::from_millis(500);
/// Older ones are deleted, so that an open sandbox does not grow without end.
const LIVE_FILES_MAX: usize = 4;
const BETWEEN_PROVIDER_FAULTS: Duration = Duration::from_secs(45);
const PROMPTS: [&str; 4] = [
    "Summarise this ticket: the parcel arrived two days late and the box was damaged.",
    "Translate into German: your order has been sent and should arrive on Thursday.",
    "Suggest three subject lines for our spring newsletter.",
    "Which team should handle a question about a duplicate invoice?",
];

/// One tenant's application.
#[derive(Clone)]
pub struct App {
    pub tenant: &'static Tenant,
    pub http: Client,
    pub gateway_url: String,
    pub key: String,
}

impl App {
    fn post(&self, path: &str) -> RequestBuilder {
        self.http.post(format!("{}{path}", self.gateway_url)).bearer_auth(&self.key)
    }

    /// Returns the file's id.
    pub async fn upload(&self, (name, content): (String, String)) -> Result<String> {
        let form = Form::new().text("purpose", "user_data").part("file", Part::text(content).file_name(name));
        let response = self.post("/files").multipart(form).send().await?;
        let (status, file) = (response.status(), response.json::<Value>().await?);
        ensure!(status.is_success(), "the gateway refused a demo file: {file}");
        Ok(file["id"].as_str().unwrap_or_default().to_owned())
    }

    /// A visitor may suspend the tenant, revoke its key or lower its limits, so a refusal is no error.
    async fn call(&self, model: &str) {
        let prompt = PROMPTS[fastrand::usize(..PROMPTS.len())];
        let chat = json!({
            "model": model, "messages": [{"role": "user", "content": prompt}],
            "max_tokens": fastrand::u32(24..72), "stream": fastrand::u8(..5) == 0,
        });
        let (path, body) = match model {
            EMBEDDING_MODEL => ("/embeddings", json!({"model": model, "input": prompt})),
            MESSAGES_MODEL => ("/messages", chat),
            _ => ("/chat/completions", chat),
        };
        let answered = async { self.post(path).json(&body).send().await?.error_for_status()?.bytes().await };
        if answered.await.is_err() {
            sleep(AFTER_REFUSAL).await;
        }
    }

    async fn everyday_use(self) {
        let mean = SECONDS_BETWEEN_CALLS_PER_DAILY_JOB / f64::from(self.tenant.jobs_per_day);
        loop {
            sleep(Duration::from_secs_f64(-mean * (1.0 - fastrand::f64()).ln())).await;
            let model = match fastrand::u8(..20) {
                0..=9 => EVERYDAY_MODEL,
                10..=13 => SCARCE_MODEL,
                14..=15 => EMBEDDING_MODEL,
                16..=18 => STANDARD_MODEL,
                _ => MESSAGES_MODEL,
            };
            self.call(model).await;
        }
    }

    async fn flood(self) {
        loop {
            self.call(SCARCE_MODEL).await;
        }
    }

    async fn write_files(self) {
        let mut written = VecDeque::new();
        for number in 1000.. {
            sleep(BETWEEN_WRITES).await;
            match self.upload(files::waybill(number, 20)).await {
                Ok(id) => written.push_back(id),
                Err(_) => sleep(AFTER_REFUSAL).await,
            }
            if written.len() > LIVE_FILES_MAX
                && let Some(oldest) = written.pop_front()
            {
                let _ = self
                    .http
                    .delete(format!("{}/files/{oldest}", self.gateway_url))
                    .bearer_auth(&self.key)
                    .send()
                    .await;
            }
        }
    }
}

/// Runs until the set is dropped. `flaky` fails a call now and then, so that retries and failovers can be seen.
pub fn start(apps: &[App], flaky: Arc<Simulator>) -> JoinSet<()> {
    let mut traffic = JoinSet::new();
    for app in apps {
        traffic.spawn(app.clone().everyday_use());
        if app.tenant.is(NOISY) {
            (0..NOISY_WORKERS).for_each(|_| drop(traffic.spawn(app.clone().flood())));
        }
        if app.tenant.is(OUTGROWING) {
            traffic.spawn(app.clone().write_files());
        }
    }
    traffic.spawn(async move {
        for status in [429, 503].into_iter().cycle() {
            let before = flaky.counts().received;
            sleep(BETWEEN_PROVIDER_FAULTS).await;
            // Faults must not pile up while nobody calls.
            if flaky.counts().received > before {
                flaky.script(Behaviour::fault(Fault::Status(status)));
            }
        }
    });
    traffic
}
