//! Who is signed in, and where. The token stays on this side of the IPC boundary.

use std::path::{Path, PathBuf};

use bulkhead_api::Role;
use serde::Serialize;
use tokio::sync::RwLock;
use utoipa::ToSchema;

use crate::control::{Control, Request, Response};
use crate::problem::{Problem, Result};
use crate::profiles::{Profile, Profiles};
use crate::sandbox::{Sandbox, Story};
use crate::{address, keychain};

#[derive(Clone, Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Session {
    Server {
        profile: Profile,
        /// False when the token is held in memory only.
        in_keyring: bool,
    },
    Sandbox {
        #[schema(inline)]
        role: Role,
        stories: Vec<Story>,
    },
}

/// What the first screen needs.
#[derive(Serialize, ToSchema)]
pub struct Status {
    session: Option<Session>,
    profiles: Vec<Profile>,
    has_keyring: bool,
}

pub struct Console {
    profiles: Profiles,
    pub sandbox: Sandbox,
    current: RwLock<Option<(Session, Control)>>,
}

impl Console {
    /// Takes up the last session, unless the command line names a sandbox.
    pub async fn open(data_dir: &Path, sandbox_dir: Option<PathBuf>) -> Result<Self> {
        let resume = sandbox_dir.is_none();
        let console = Self {
            profiles: Profiles::open(data_dir).await?,
            sandbox: Sandbox::new(sandbox_dir.unwrap_or_else(|| data_dir.join("sandbox"))),
            current: RwLock::default(),
        };
        if resume
            && let Some(profile) = console.profiles.list().await?.into_iter().next()
            && let Some(token) = keychain::load(&profile).await
        {
            let control = Control::new(&profile.url, Some(token))?;
            console.enter(Session::Server { profile, in_keyring: true }, control).await;
        }
        Ok(console)
    }

    pub async fn status(&self) -> Result<Status> {
        Ok(Status {
            session: self.current.read().await.as_ref().map(|(session, _)| session.clone()),
            profiles: self.profiles.list().await?,
            has_keyring: keychain::is_available().await,
        })
    }

    pub async fn sign_in(&self, typed: Profile, password: String) -> Result<()> {
        let profile = Profile { url: address::origin(&typed.url)?, email: typed.email.trim().to_lowercase() };
        let token = Control::new(&profile.url, None)?.sign_in(&profile.email, password).await?;
        let control = Control::new(&profile.url, Some(token.clone()))?;
        self.profiles.remember(&profile).await?;
        let in_keyring = keychain::save(&profile, token).await;
        self.enter(Session::Server { profile, in_keyring }, control).await;
        Ok(())
    }

    pub async fn open_sandbox(&self, role: Role) -> Result<()> {
        let (control, stories) = self.sandbox.open(role).await?;
        self.enter(Session::Sandbox { role, stories }, control).await;
        Ok(())
    }

    pub async fn sign_out(&self) {
        let ended = self.current.write().await.take();
        let Some((session, control)) = ended else { return };
        if let Session::Server { profile, .. } = session {
            keychain::delete(&profile).await;
        }
        control.sign_out().await;
    }

    pub async fn forget(&self, profile: &Profile) -> Result<()> {
        keychain::delete(profile).await;
        self.profiles.forget(profile).await
    }

    pub async fn request(&self, request: Request) -> Result<Response> {
        let (session, control) = self.current.read().await.clone().ok_or_else(Problem::signed_out)?;
        let outcome = control.send(request).await;
        let lost =
            outcome.as_ref().map_or_else(|problem| problem.code == "unreachable", |got| got.status == 401);
        if lost && let Session::Sandbox { role, .. } = session {
            self.follow_sandbox(role).await;
            return Err(Problem::unreachable("The sandbox is not answering."));
        }
        outcome
    }

    /// A reopened sandbox may have new ports and tokens.
    async fn follow_sandbox(&self, role: Role) {
        if let Some((reopened, _)) = self.sandbox.attach(role).await
            && let Some((Session::Sandbox { role: present, .. }, control)) = &mut *self.current.write().await
            && *present == role
        {
            *control = reopened;
        }
    }

    async fn enter(&self, session: Session, control: Control) {
        *self.current.write().await = Some((session, control));
    }
}
