//! Building and dropping homes, as a server's administrator. Every step can be repeated.

use std::time::Duration;

use bulkhead_domain::catalog::Tier;
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

use super::address::{Logins, ServerUrl};
use super::inventory;
use super::register::Location;
use crate::vault::Secret;
use crate::{Error, Result};

const HOME_SCHEMA: &[&str] = &[
    include_str!("../../schema/home/10_boundary.sql"),
    include_str!("../../schema/home/20_files.sql"),
    include_str!("../../schema/home/30_batches.sql"),
];
const CONNECT_WAIT_MAX: Duration = Duration::from_secs(10);
const SERVER_VERSION_MIN: i32 = 16;

pub(crate) async fn build(server: &ServerUrl, logins: &Logins, home: &Location) -> Result<()> {
    let Location { database, schema, .. } = home;
    let mut admin = lock_database(server, database).await?;
    create_database(&mut admin, database).await?;
    create_login(&mut admin, database, &logins.password(database), database).await?;

    let mut inside = open(&server.options()?.database(database)).await?;
    let built = sqlx::query_scalar("SELECT to_regnamespace($1) IS NOT NULL").bind(schema);
    let built: bool = built.fetch_one(&mut inside).await?;
    if !built {
        let (tables, boundary) = (HOME_SCHEMA.join("\n"), inventory::boundary(database));
        let script = format!(
            "BEGIN; CREATE SCHEMA {schema}; GRANT USAGE ON SCHEMA {schema} TO {database};
             SET LOCAL search_path = {schema}; {tables} {boundary} COMMIT"
        );
        run(&mut inside, script).await?;
    }
    inside.close().await?;
    Ok(admin.close().await?)
}

/// Drops a home that belongs to one tenant. The pool stays.
pub(crate) async fn demolish(server: &ServerUrl, home: &Location) -> Result<()> {
    let Location { database, schema, tier, .. } = home;
    let mut admin = lock_database(server, database).await?;
    match tier {
        Tier::Pool => {}
        Tier::Shard if !database_exists(&mut admin, database).await? => {}
        Tier::Shard => {
            let mut inside = open(&server.options()?.database(database)).await?;
            run(&mut inside, format!("DROP SCHEMA IF EXISTS {schema} CASCADE")).await?;
            inside.close().await?;
        }
        Tier::Bridge | Tier::Silo => {
            run(&mut admin, format!("DROP DATABASE IF EXISTS {database} WITH (FORCE)")).await?;
            run(&mut admin, format!("DROP ROLE IF EXISTS {database}")).await?;
        }
    }
    Ok(admin.close().await?)
}

/// A session with the sole right to build or drop in `database`. A statement outlives a client that has left; so does this lock.
async fn lock_database(server: &ServerUrl, database: &str) -> Result<PgConnection> {
    let mut admin = open(&server.options()?).await?;
    sqlx::query("SELECT pg_advisory_lock(hashtextextended($1, 0))")
        .bind(database)
        .execute(&mut admin)
        .await?;
    Ok(admin)
}

pub(crate) async fn database_exists(admin: &mut PgConnection, name: &str) -> Result<bool> {
    let exists = sqlx::query_scalar("SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)").bind(name);
    Ok(exists.fetch_one(admin).await?)
}

pub(crate) async fn create_database(admin: &mut PgConnection, name: &str) -> Result<()> {
    if database_exists(admin, name).await? {
        return Ok(());
    }
    create(admin, format!("CREATE DATABASE {}", quoted(name))).await
}

pub(crate) async fn create_role(admin: &mut PgConnection, name: &str, attributes: &str) -> Result<()> {
    let exists = sqlx::query_scalar("SELECT to_regrole($1) IS NOT NULL").bind(name);
    if exists.fetch_one(&mut *admin).await? {
        return Ok(());
    }
    create(admin, format!("CREATE ROLE {name} {attributes}")).await
}

/// Makes `role` the only one, administrators aside, that can connect to `database`.
pub(crate) async fn create_login(
    admin: &mut PgConnection,
    role: &str,
    password: &Secret,
    database: &str,
) -> Result<()> {
    // Membership lets an administrator who is no superuser end the role's sessions when dropping its database.
    create_role(admin, role, &format!("LOGIN PASSWORD '{}' ROLE CURRENT_USER", password.expose())).await?;
    let database = quoted(database);
    run(admin, format!("REVOKE ALL ON DATABASE {database} FROM PUBLIC; GRANT CONNECT, TEMPORARY ON DATABASE {database} TO {role}")).await
}

/// Losing a race to create the same thing is success.
async fn create(admin: &mut PgConnection, statement: String) -> Result<()> {
    match run(admin, statement).await {
        Err(Error::Database(error)) if has_code(&error, &["42P04", "42710", "23505"]) => Ok(()),
        result => result,
    }
}

pub(crate) async fn check_administrator(admin: &mut PgConnection) -> Result<()> {
    let (version, able): (i32, bool) = sqlx::query_as(
        "SELECT current_setting('server_version_num')::int / 10000, rolsuper OR (rolcreatedb AND rolcreaterole)
         FROM pg_roles WHERE rolname = current_user",
    )
    .fetch_one(admin)
    .await?;
    if version < SERVER_VERSION_MIN {
        return Err(Error::Invalid(format!(
            "The server runs PostgreSQL {version}; Bulkhead needs {SERVER_VERSION_MIN} or later."
        )));
    }
    if !able {
        return Err(Error::Invalid(
            "The database administrator's role needs CREATEDB and CREATEROLE.".into(),
        ));
    }
    Ok(())
}

/// Refuses a session whose role could get round row-level security, itself or through another role.
pub(crate) async fn check_serving_role(connection: &mut PgConnection) -> Result<()> {
    let (bypasses, owns): (bool, bool) = sqlx::query_as(
        "SELECT EXISTS (SELECT FROM pg_roles WHERE (rolsuper OR rolbypassrls) AND pg_has_role(oid, 'MEMBER')),
                EXISTS (SELECT FROM pg_shdepend WHERE deptype = 'o' AND classid = 'pg_class'::regclass AND pg_has_role(refobjid, 'MEMBER')
                        AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
                        AND (SELECT relpersistence FROM pg_class WHERE oid = objid) <> 't')",
    )
    .fetch_one(connection)
    .await?;
    let fault = match (bypasses, owns) {
        (true, _) => "bypasses row-level security",
        (_, true) => "owns tables",
        _ => return Ok(()),
    };
    Err(Error::Forbidden(format!("The database role {fault}, so Bulkhead will not serve tenants with it.")))
}

pub(crate) async fn open(options: &PgConnectOptions) -> Result<PgConnection> {
    let attempt = tokio::time::timeout(CONNECT_WAIT_MAX, PgConnection::connect_with(options)).await;
    attempt.unwrap_or(Err(sqlx::Error::Io(std::io::ErrorKind::TimedOut.into()))).map_err(cannot_connect)
}

pub(crate) fn cannot_connect(error: sqlx::Error) -> Error {
    Error::Unavailable(format!("Cannot connect to PostgreSQL: {error}"))
}

/// For statements that take no parameters. Everything in `script` must be ours.
pub(crate) async fn run(connection: &mut PgConnection, script: String) -> Result<()> {
    connection.execute(sqlx::raw_sql(AssertSqlSafe(script))).await?;
    Ok(())
}

pub(crate) fn has_code(error: &sqlx::Error, codes: &[&str]) -> bool {
    error.as_database_error().and_then(|cause| cause.code()).is_some_and(|code| codes.contains(&&*code))
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
