//! One made-up member of staff for each role, and the things they do together through the control API.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use bulkhead_api::approvals::Approval;
use bulkhead_api::config::{Applied, Config};
use bulkhead_api::keys::{IssuedKey, NewKey};
use bulkhead_api::{Client, Role};
use bulkhead_store::Store;
use serde_json::json;

pub struct Staff {
    /// By role name.
    pub tokens: BTreeMap<String, String>,
    pub(crate) operator: Client,
    security: Client,
}

impl Staff {
    pub async fn sign_in(store: &Store, control_url: &str) -> Result<Self> {
        let mut tokens = BTreeMap::new();
        for &role in Role::ALL {
            let name = role.as_str();
            let token = store
                .sandbox_token(&format!("Sandbox {name}"), &format!("{name}@sandbox.invalid"), &[role])
                .await?;
            tokens.insert(name.to_owned(), token.expose().to_owned());
        }
        let client = Client::new(control_url)?;
        let [operator, security] =
            [Role::Operator, Role::Security].map(|role| client.with_token(&tokens[role.as_str()]));
        Ok(Self { tokens, operator, security })
    }

    pub async fn approve(&self, approval: &Approval) -> Result<()> {
        let path = format!("/api/approvals/{}/approve", approval.id);
        self.security.post::<Approval>(&path, &json!({"reason": "Part of setting up the sandbox"})).await?;
        Ok(())
    }

    /// The operator applies it, and security approves if that is needed.
    pub async fn apply(&self, config: &Config) -> Result<()> {
        match self.operator.post::<Applied>("/api/config", config).await?.approval {
            Some(approval) => self.approve(&approval).await,
            None => Ok(()),
        }
    }

    /// Returns the key's id and secret. Security approves it if that is needed.
    pub async fn issue_key(&self, tenant: &str, key: &NewKey) -> Result<(String, String)> {
        let path = format!("/api/tenants/{tenant}/keys");
        let mut issued: IssuedKey = self.operator.post(&path, key).await?;
        if let Some(approval) = &issued.approval {
            self.approve(approval).await?;
            issued = self.operator.post(&format!("{path}/{}/collect", issued.id), &json!({})).await?;
        }
        Ok((issued.id.to_string(), issued.secret.context("the key came without its secret")?.0))
    }
}
