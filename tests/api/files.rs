//! `/v1/files`, as a tenant's application uses it.

use bulkhead_store::homes::files::FILE_BYTES_MAX;
use bulkhead_tests::*;
use futures_util::{StreamExt, stream};
use reqwest::multipart::{Form, Part};

use crate::homes::{count, open_home};

pub fn noise(seed: u64, bytes: usize) -> Vec<u8> {
    let mut content = vec![0; bytes];
    fastrand::Rng::with_seed(seed).fill(&mut content);
    content
}

pub fn path(file: &Value) -> String {
    format!("/v1/files/{}", file["id"].as_str().unwrap())
}

pub async fn send_form(app: &Client, form: Form) -> Reply {
    Reply::of(app.request(Method::POST, "/v1/files").multipart(form)).await
}

fn names(page: &Value) -> Vec<&str> {
    page["data"].as_array().unwrap().iter().map(|file| file["filename"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn files_of_any_size_come_back_whole_and_page_in_order() {
    let world = World::start().await;
    let app = world.tenant("acme", "").await;
    let mut files = Vec::new();
    for (name, bytes) in
        [("empty", 0), ("Übersicht 日本.txt", 5), ("one part", 256 << 10), ("several", (1 << 20) + 1)]
    {
        let content = noise(bytes as u64, bytes);
        let file = app.upload(name, &content).await.ok();
        assert_eq!(
            (&file["object"], &file["filename"], &file["bytes"]),
            (&json!("file"), &json!(name), &json!(bytes))
        );
        assert_eq!(app.get(&path(&file)).await.ok(), file);
        let download = app.get(&format!("{}/content", path(&file))).await;
        assert!(download.status == 200 && download.bytes == content, "{name} changed");
        files.push(file);
    }

    let first = app.get("/v1/files?limit=2").await.ok();
    assert_eq!((names(&first), &first["has_more"]), (vec!["several", "one part"], &json!(true)));
    assert_eq!(app.delete(&path(&files[2])).await.ok()["deleted"], true);
    let second =
        app.get(&format!("/v1/files?limit=2&after={}", first["last_id"].as_str().unwrap())).await.ok();
    assert_eq!((names(&second), &second["has_more"]), (vec!["Übersicht 日本.txt", "empty"], &json!(false)));
    assert_eq!(names(&app.get("/v1/files?order=asc&limit=1").await.ok()), ["empty"]);
    assert!(names(&app.get("/v1/files?purpose=batch").await.ok()).is_empty());
    app.get(&path(&files[2])).await.expect(404);
    assert_eq!(count(&mut open_home(&world, "acme").await, "file_parts").await, 1 + 1 + 5);
}

#[tokio::test]
async fn a_file_of_another_tenant_or_workspace_looks_like_a_missing_one() {
    let world = World::start().await;
    let (acme, neighbour) = (world.tenant("acme", "").await, world.tenant("globex", "").await);
    let colleague = world.key("acme", json!({"name": "research"})).await;
    let key = &colleague.key_id;
    world
        .execute(&format!(
            "WITH w AS (INSERT INTO workspaces SELECT id, gen_random_uuid(), 'research' FROM tenants WHERE slug = 'acme' RETURNING *),
                  p AS (INSERT INTO projects SELECT tenant_id, gen_random_uuid(), id, 'research' FROM w RETURNING id)
             UPDATE api_keys SET project_id = (SELECT id FROM p) WHERE id = '{key}'"
        ))
        .await;
    world.synced().await;
    let file = path(&acme.upload("plans.txt", "secret").await.ok());

    for other in [neighbour, colleague] {
        let missing = other.get(&format!("/v1/files/file-{}", "0".repeat(32))).await.expect(404);
        for reply in
            [other.get(&file).await, other.get(&format!("{file}/content")).await, other.delete(&file).await]
        {
            assert_eq!(reply.expect(404)["error"]["message"], missing["error"]["message"]);
        }
        for query in ["", "?purpose="] {
            assert!(names(&other.get(&format!("/v1/files{query}")).await.ok()).is_empty());
        }
        let naming_acme = other.get("/v1/files?tenant_id=acme").await;
        assert!(naming_acme.status == 403 || names(&naming_acme.ok()).is_empty());
    }
    assert_eq!(acme.get(&format!("{file}/content")).await.text, "secret");
}

#[tokio::test]
async fn bad_and_abandoned_uploads_leave_nothing_behind() {
    let world = World::start().await;
    let app = world.tenant("acme", "").await;
    let large = || Part::bytes(noise(1, 600_000)).file_name("large");
    for (form, cause) in [
        (Form::new().part("file", large()), "purpose"),
        (Form::new().part("file", large()).text("purpose", "other"), "purpose"),
        (Form::new().text("purpose", "batch"), "file"),
        (
            Form::new().text("purpose", "batch").part("file", Part::text("x").file_name("n".repeat(2000))),
            "name",
        ),
        (Form::new().text("expires_after[seconds]", "99999999999999999"), "expires"),
    ] {
        let refusal = send_form(&app, form).await.expect(400);
        assert!(refusal["error"]["message"].as_str().unwrap().contains(cause), "{refusal}");
    }
    app.post("/v1/files", json!({})).await.expect(400);
    for query in ["limit=0", "limit=many", "order=up", "after=x", "purpose=%00"] {
        app.get(&format!("/v1/files?{query}")).await.expect(400);
    }
    app.get("/v1/files/%ff").await.expect(404);

    let stalled = |start: Vec<u8>| {
        reqwest::Body::wrap_stream(stream::iter([std::io::Result::Ok(start)]).chain(stream::pending()))
    };
    let oversized = Part::stream_with_length(stalled(vec![0]), 2 * FILE_BYTES_MAX).file_name("huge");
    send_form(&app, Form::new().part("file", oversized)).await.expect(413);

    let mut home = open_home(&world, "acme").await;
    eventually("refused uploads to be removed", async || count(&mut home, "file_parts").await == 0).await;
    let endless = Form::new().part("file", Part::stream(stalled(noise(2, 600_000))).file_name("endless"));
    tokio::select! {
        reply = send_form(&app, endless) => panic!("an unfinished upload was answered: {}", reply.text),
        () = async {
            eventually("parts to be stored before the upload ends", async || count(&mut home, "file_parts").await == 2).await;
            assert!(names(&app.get("/v1/files").await.ok()).is_empty());
        } => {}
    }
    eventually("the abandoned upload to be removed", async || {
        count(&mut home, "file_parts").await + count(&mut home, "files").await == 0
    })
    .await;
}

#[tokio::test]
async fn an_expired_file_is_hidden_at_once_and_removed_by_the_next_upload() {
    let world = World::start().await;
    let app = world.tenant("acme", "").await;
    let form = Form::new()
        .text("purpose", "batch")
        .text("expires_after[anchor]", "created_at")
        .text("expires_after[seconds]", "3600");
    let file = send_form(&app, form.part("file", Part::text("brief").file_name("brief"))).await.ok();
    assert_eq!(file["expires_at"].as_i64(), file["created_at"].as_i64().map(|at| at + 3600));

    let mut home = open_home(&world, "acme").await;
    sqlx::query("UPDATE files SET expires_at = now()").execute(&mut home).await.unwrap();
    app.get(&path(&file)).await.expect(404);
    app.upload("next", "next").await.ok();
    assert_eq!((count(&mut home, "files").await, count(&mut home, "file_parts").await), (1, 1));
}
