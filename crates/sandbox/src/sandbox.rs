//! Starts every part of Bulkhead in one process, and says where they are in `sandbox.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail};
use bulkhead_gateway::{Gateway, Options};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::demo::{self, Demo, Story};
use crate::installation::{Folder, PrivateInstallation};
use crate::postgres::Postgres;
use crate::private_file;
use crate::simulator::Simulator;
use crate::staff::Staff;
use crate::state::State;

/// One for the demo's silo tenant, and one to migrate another to.
const SILO_SERVERS: [&str; 2] = ["silo-1", "silo-2"];

/// The content of `sandbox.json`.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// Ends in `/v1`.
    pub gateway_url: String,
    pub control_url: String,
    /// By role name.
    pub tokens: BTreeMap<String, String>,
    /// A simulated provider that answers at once, for one's own configuration.
    pub simulator_url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub demo_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub demo_model: Option<String>,
    pub stories: Vec<Story>,
}

/// Fields are dropped in this order: callers before what they call.
pub struct Sandbox {
    pub manifest: Manifest,
    manifest_file: ManifestFile,
    demo: Option<Demo>,
    stop: CancellationToken,
    servers: JoinSet<io::Result<()>>,
    _simulator: Simulator,
    _silos: Vec<Postgres>,
    _installation: PrivateInstallation,
}

impl Sandbox {
    /// `progress` is told of each slow step as it begins.
    pub async fn open(dir: &Path, empty: bool, progress: &dyn Fn(&str)) -> Result<Self> {
        let folder = Folder::lock(dir, "sandbox")?;
        let manifest_file = ManifestFile::clear(folder.path.join("sandbox.json"));
        let mut state = State::load(&folder.path, empty)?;
        let (control, gateway) = (state.listen("control").await?, state.listen("gateway").await?);
        let (control_url, gateway_url) =
            (format!("http://{}", control.local_addr()?), format!("http://{}/v1", gateway.local_addr()?));
        let simulator = Simulator::serve(state.listen("simulator").await?)?;
        state.save()?;

        progress("Starting PostgreSQL");
        let silo_dirs = SILO_SERVERS.map(|name| folder.path.join(name));
        let (installation, silos) = tokio::try_join!(
            PrivateInstallation::start(folder),
            try_join_all(silo_dirs.iter().map(|dir| Postgres::start(dir)))
        )?;
        let store = &installation.store;
        for (name, silo) in SILO_SERVERS.iter().zip(&silos) {
            store.install_spare_server(name, silo.admin_url().expose()).await?;
        }

        let (stop, mut servers) = (CancellationToken::new(), JoinSet::new());
        servers.spawn(bulkhead_control::serve(store.clone(), control, stop.clone()));
        let staff = Staff::sign_in(store, &control_url).await?;
        let mut demo = if empty || state.empty {
            None
        } else {
            Some(Demo::set_up(store, &staff, &mut state, progress).await?)
        };

        // After the demo's keys and history exist, so that its first snapshot has them.
        let options = Options { trust_loopback_issuers: true, ..Options::default() };
        let (running, gateway_stop) = (Gateway::start(store.clone(), options).await?, stop.clone());
        servers.spawn(async move { running.serve(gateway, gateway_stop).await });
        if let Some(demo) = &mut demo {
            demo.go_live(&gateway_url, &mut state, progress).await?;
        }

        let manifest = Manifest {
            gateway_url,
            control_url,
            tokens: staff.tokens,
            simulator_url: simulator.base_url(),
            demo_key: demo.as_ref().and_then(|_| state.keys.get(demo::VISITOR).cloned()),
            demo_model: demo.as_ref().map(|_| demo::EVERYDAY_MODEL.into()),
            stories: demo.as_ref().map(|_| demo::stories()).unwrap_or_default(),
        };
        private_file::write(&manifest_file.0, &serde_json::to_string_pretty(&manifest)?)?;
        Ok(Self {
            manifest,
            manifest_file,
            demo,
            stop,
            servers,
            _simulator: simulator,
            _silos: silos,
            _installation: installation,
        })
    }

    /// Serves until `stop`, then lets open calls end before the databases go.
    pub async fn run(mut self, stop: CancellationToken) -> Result<()> {
        tokio::select! {
            () = stop.cancelled() => {}
            Some(ended) = self.servers.join_next() => {
                ended?.context("a server failed")?;
                bail!("a server stopped by itself");
            }
        }
        self.manifest_file.remove();
        if let Some(demo) = &mut self.demo {
            demo.stop_traffic().await;
        }
        self.stop.cancel();
        while let Some(ended) = self.servers.join_next().await {
            ended??;
        }
        Ok(())
    }
}

/// The file exists only while the sandbox is ready.
struct ManifestFile(PathBuf);

impl ManifestFile {
    fn clear(path: PathBuf) -> Self {
        let file = Self(path);
        file.remove();
        file
    }

    fn remove(&self) {
        let _ = fs::remove_file(&self.0);
    }
}

impl Drop for ManifestFile {
    fn drop(&mut self) {
        self.remove();
    }
}
