//! The demo: invented tenants whose configuration, history, files and traffic all go through the real code.

mod cast;
mod catalog;
mod files;
mod history;
mod stories;
mod traffic;

use std::sync::Arc;

use anyhow::Result;
use bulkhead_api::config::Config;
use bulkhead_api::keys::NewKey;
use bulkhead_store::Store;
use cast::{TENANTS, Tenant};
pub use catalog::EVERYDAY_MODEL;
use chrono::Utc;
use futures_util::{StreamExt, TryStreamExt, stream};
pub use stories::{Story, stories};
use tokio::task::JoinSet;
use traffic::App;

use crate::simulator::Simulator;
use crate::staff::Staff;
use crate::state::State;

pub const VISITOR: &str = cast::VISITOR.slug;
const UPLOADS_AT_ONCE: usize = 4;

pub struct Demo {
    traffic: JoinSet<()>,
    providers: Vec<Arc<Simulator>>,
}

impl Demo {
    /// Does whatever an earlier opening has not, and brings the history up to now.
    pub async fn set_up(
        store: &Store,
        staff: &Staff,
        state: &mut State,
        progress: &dyn Fn(&str),
    ) -> Result<Self> {
        let providers = catalog::start_providers(state).await?;
        catalog::configure(staff, &providers, state).await?;
        if !state.tenants_created {
            progress(&format!("Creating {} invented tenants", TENANTS.len()));
            staff
                .apply(&Config { tenants: TENANTS.iter().map(Tenant::config).collect(), ..Config::default() })
                .await?;
            state.tenants_created = true;
        }
        for tenant in &TENANTS {
            if !state.keys.contains_key(tenant.slug) {
                let (_, secret) = staff
                    .issue_key(tenant.slug, &NewKey { name: "Production".into(), ..NewKey::default() })
                    .await?;
                state.keys.insert(tenant.slug.into(), secret);
            }
        }
        state.save()?;

        progress("Bringing their history up to now");
        let now = Utc::now();
        history::fill(store, state, now).await?;
        stories::make_true(store, staff, state, now).await?;
        Ok(Self { traffic: JoinSet::new(), providers: providers.into_iter().map(Arc::new).collect() })
    }

    pub async fn go_live(
        &mut self,
        gateway_url: &str,
        state: &mut State,
        progress: &dyn Fn(&str),
    ) -> Result<()> {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
        let app = |tenant: &'static Tenant| App {
            tenant,
            http: http.clone(),
            gateway_url: gateway_url.into(),
            key: state.keys[tenant.slug].clone(),
        };
        let apps: Vec<_> = TENANTS.iter().map(app).collect();
        if !state.files_uploaded {
            progress("Uploading their files");
            let uploads =
                apps.iter().flat_map(|app| files::of(app.tenant).into_iter().map(|file| app.upload(file)));
            stream::iter(uploads).buffer_unordered(UPLOADS_AT_ONCE).try_collect::<Vec<_>>().await?;
            state.files_uploaded = true;
            state.save()?;
        }
        self.traffic = traffic::start(&apps, self.providers[0].clone());
        Ok(())
    }

    pub async fn stop_traffic(&mut self) {
        self.traffic.shutdown().await;
    }
}
