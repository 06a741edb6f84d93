//! Applies a whole configuration, or none of it.

use bulkhead_api::can;
use bulkhead_api::config::{Applied, ApplyOptions, Config, ConfigChange, EntryKind};
use sqlx::PgConnection;

use super::changes::Editor;
use super::{catalog, entries, tenants};
use crate::audit::Actor;
use crate::staff::Grant;
use crate::staff::approvals::{self, Proposal, Request};
use crate::{Error, Result, Store, check};

impl Store {
    /// A dry run does all the same work and rolls it back, so it meets the same errors.
    pub async fn apply(
        &self,
        grant: &Grant<can::Configure>,
        mut config: Config,
        options: &ApplyOptions,
    ) -> Result<Applied> {
        let reason = check::reason(options.reason.as_deref())?;
        entries::complete(&mut config)?;
        let mut transaction = self.control.begin().await?;
        let mut editor = Editor::new(self, &mut transaction, grant.actor(), reason);
        editor.only_new = options.only_new.unwrap_or(false);
        let changes = write(editor, &config).await?;
        if options.dry_run.unwrap_or(false) {
            transaction.rollback().await?;
            return Ok(Applied { changes, approval: None });
        }
        if !changes.iter().any(|change| change.needs_approval) {
            transaction.commit().await?;
            return Ok(Applied { changes, approval: None });
        }
        let destinations = destinations(&mut transaction, &changes).await?;
        transaction.rollback().await?;

        let mut request = approval_request(config, &changes, reason);
        request.details.extend(destinations);
        let mut transaction = self.control.begin().await?;
        let approval =
            match approvals::find_same(self, &mut transaction, grant.staff_id(), &request.proposal).await? {
                Some(approval) => approval,
                None => request.submit(self, &mut transaction, grant.actor()).await?,
            };
        transaction.commit().await?;
        Ok(Applied { changes, approval: Some(approval) })
    }
}

/// Refuses unless the changes are still exactly those that the approver was shown.
pub(crate) async fn apply_approved(
    store: &Store,
    connection: &mut PgConnection,
    requester: &Actor,
    config: &Config,
    approved: &[ConfigChange],
    reason: Option<&str>,
) -> Result<()> {
    if write(Editor::new(store, connection, requester, reason), config).await? != approved {
        return Err(Error::Conflict(
            "The configuration has changed since this was asked for. Deny it, and have it applied again."
                .into(),
        ));
    }
    Ok(())
}

async fn write(mut editor: Editor<'_>, config: &Config) -> Result<Vec<ConfigChange>> {
    editor.take_turn().await?;
    catalog::write(&mut editor, config).await?;
    tenants::write(&mut editor, &config.tenants).await?;
    Ok(editor.changes)
}

/// The address of each provider that a rerouted model would use, since a name alone tells the approver nothing.
async fn destinations(connection: &mut PgConnection, changes: &[ConfigChange]) -> Result<Vec<String>> {
    let rerouted = changes.iter().filter(|change| change.needs_approval && change.kind == EntryKind::Model);
    let lines = sqlx::query_scalar(
        "SELECT DISTINCT 'provider ' || p.name || ' is at ' || base_url
         FROM models m JOIN model_routes ON model_id = m.id JOIN providers p ON p.id = provider_id WHERE m.name = ANY ($1) ORDER BY 1",
    );
    Ok(lines
        .bind(rerouted.map(|change| change.name.as_str()).collect::<Vec<_>>())
        .fetch_all(connection)
        .await?)
}

fn approval_request(config: Config, changes: &[ConfigChange], reason: Option<&str>) -> Request {
    let (guarded, others): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.needs_approval);
    let targets: Vec<_> =
        guarded.iter().map(|change| format!("the {} {}", change.kind, change.name)).collect();
    let summary = format!("change where calls go for {}", targets.join(" and "));
    let proposal = Proposal::Configuration { config: Box::new(config), changes: changes.to_vec() };
    Request {
        details: guarded.iter().chain(&others).map(ToString::to_string).collect(),
        ..Request::new(proposal, summary, reason)
    }
}
