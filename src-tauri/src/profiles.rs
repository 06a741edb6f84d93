//! Remembered connections, in the console's SQLite file. It holds no token and no tenant content.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use utoipa::ToSchema;

use crate::problem::{Problem, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
pub struct Profile {
    pub url: String,
    pub email: String,
}

pub struct Profiles(SqlitePool);

impl Profiles {
    pub async fn open(dir: &Path) -> Result<Self> {
        std::fs::create_dir_all(dir)
            .map_err(|error| Problem::local(format!("Cannot create {}: {error}", dir.display())))?;
        let options =
            SqliteConnectOptions::new().filename(dir.join("console.sqlite")).create_if_missing(true);
        let pool = SqlitePoolOptions::new().max_connections(1).connect_with(options).await?;
        sqlx::query(
            "CREATE TABLE IF NOT EXISTS profiles (
                 url TEXT NOT NULL, email TEXT NOT NULL, used_at REAL NOT NULL, PRIMARY KEY (url, email))",
        )
        .execute(&pool)
        .await?;
        Ok(Self(pool))
    }

    /// The last used comes first.
    pub async fn list(&self) -> Result<Vec<Profile>> {
        Ok(sqlx::query_as("SELECT url, email FROM profiles ORDER BY used_at DESC").fetch_all(&self.0).await?)
    }

    pub async fn remember(&self, profile: &Profile) -> Result<()> {
        self.change("INSERT OR REPLACE INTO profiles VALUES (?, ?, julianday())", profile).await
    }

    pub async fn forget(&self, profile: &Profile) -> Result<()> {
        self.change("DELETE FROM profiles WHERE url = ? AND email = ?", profile).await
    }

    async fn change(&self, statement: &'static str, profile: &Profile) -> Result<()> {
        sqlx::query(statement).bind(&profile.url).bind(&profile.email).execute(&self.0).await?;
        Ok(())
    }
}
