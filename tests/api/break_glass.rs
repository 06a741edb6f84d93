//! Staff see a tenant's content only inside an approved session, and only for its time.

use bulkhead_tests::*;

use crate::desk::*;

async fn world_with_a_file() -> World {
    let world = World::start().await;
    world.tenant("acme", "").await.upload("minutes.txt", "Grüße from acme".as_bytes().to_vec()).await.ok();
    world
}

/// Gives the path of the new session.
async fn ask(person: &Client) -> String {
    let request = json!({"tenant": "acme", "scopes": ["files"], "reason": "wrong answers", "ticket": "T-7", "seconds": 900});
    format!("/api/break-glass/{}", text(&person.post("/api/break-glass", request).await.ok()["id"]))
}

async fn open(world: &World, person: &Client) -> String {
    let session = ask(person).await;
    world.staff("security").post(&format!("{session}/approve"), json!({})).await.ok();
    session
}

/// Moves everything about every session into the past.
async fn pass(world: &World, interval: &str) {
    let back = |column| format!("{column} = {column} - interval '{interval}'");
    let approvals = ["requested_at", "expires_at", "decided_at"].map(back).join(", ");
    let sessions = ["started_at", "ended_at"].map(back).join(", ");
    world.execute(&format!("UPDATE approvals SET {approvals}; UPDATE break_glass SET {sessions}")).await;
}

#[tokio::test]
async fn the_clock_starts_at_the_first_read_and_stops_reads_without_any_job() {
    let world = world_with_a_file().await;
    let mut job_blocker = world.sql().acquire().await.unwrap();
    sqlx::query("SELECT pg_advisory_lock(hashtext('close break-glass'))")
        .execute(&mut *job_blocker)
        .await
        .unwrap();
    let support = world.staff("support");
    let session = ask(&support).await;
    let files = format!("{session}/files");
    assert_mentions(support.get(&files).await.expect(403), "not been approved");
    pass(&world, "20 minutes").await;
    world.staff("security").post(&format!("{session}/approve"), json!({})).await.ok();
    pass(&world, "20 minutes").await;
    assert_eq!(support.get(&session).await.ok()["state"], "approved");

    let listed = support.get(&files).await.ok();
    let instant =
        |field: &str| text(&listed["session"][field]).parse::<chrono::DateTime<chrono::Utc>>().unwrap();
    assert_eq!((instant("ends_at") - instant("started_at")).num_seconds(), 900);
    let file = format!("{files}/{}", text(&listed["files"][0]["id"]));
    pass(&world, "14 minutes").await;
    let read = support.get(&file).await.ok();
    assert_eq!(
        (&read["text"], &read["file"]["filename"]),
        (&json!("Grüße from acme"), &json!("minutes.txt"))
    );
    assert!(read["session"]["remaining_ms"].as_i64().unwrap() <= 60_000);
    pass(&world, "1 minute").await;
    for path in [&files, &file] {
        assert_mentions(support.get(path).await.expect(403), "expired");
    }
    assert!(!world.scalar::<bool>("SELECT closed FROM break_glass").await);
    world.staff("security").post(&format!("{session}/approve"), json!({})).await.expect(409);
}

#[tokio::test]
async fn a_session_that_was_ended_is_never_usable_again() {
    let world = world_with_a_file().await;
    let (mut sam, id) = hire(&world, "sam", &["support"]).await;
    let access = format!("/api/staff/{id}/access");
    for ending in ["by its requester", "by security", "by signing out", "by losing the role"] {
        let session = open(&world, &sam).await;
        let (files, end) = (format!("{session}/files"), format!("{session}/end"));
        sam.get(&files).await.ok();
        match ending {
            "by its requester" => sam.post(&end, json!({})).await,
            "by security" => world.staff("security").post(&end, json!({"reason": "enough"})).await,
            "by signing out" => sam.post("/api/sign-out", json!({})).await,
            _ => world.staff("admin").put(&access, json!({"roles": []})).await,
        }
        .ok();
        world.staff("admin").put(&access, json!({"roles": ["support"]})).await.ok();
        sam = sam.with_token(&text(&sign_in(&world, "sam", PASSWORD).await.ok()["token"]));
        assert_mentions(sam.get(&files).await.expect(403), "has ended");
        assert_eq!(sam.get(&session).await.ok()["state"], "ended", "{ending}");
    }
}

#[tokio::test]
async fn a_session_opens_one_tenant_to_one_person_who_did_not_approve_it() {
    let world = world_with_a_file().await;
    world.tenant("beta", "").await.upload("other.txt", b"beta's".to_vec()).await.ok();
    let (support, security) = (world.staff("support"), world.staff("security"));
    let own = ask(&security).await;
    security.post(&format!("{own}/approve"), json!({})).await.expect(403);

    let session = open(&world, &support).await;
    let files = format!("{session}/files");
    assert_eq!(column(&support.get(&files).await.ok()["files"], "filename"), ["minutes.txt"]);
    security.get(&files).await.expect(403);
    let (colleague, _) = hire(&world, "sam", &["support"]).await;
    colleague.get(&files).await.expect(404);
    colleague.post(&format!("{session}/end"), json!({})).await.expect(404);
    assert_eq!(colleague.get("/api/break-glass").await.ok()["items"], json!([]));

    let request = json!({"tenant": "beta", "scopes": ["files"], "reason": "other case", "ticket": "T-8"});
    let of_beta = format!(
        "/api/break-glass/{}",
        text(&support.post("/api/break-glass", request.clone()).await.ok()["id"])
    );
    security.post(&format!("{of_beta}/approve"), json!({})).await.ok();
    let betas_file = text(&support.get(&format!("{of_beta}/files")).await.ok()["files"][0]["id"]);
    support.get(&format!("{files}/{betas_file}")).await.expect(404);
    for (field, value) in
        [("seconds", json!(14_401)), ("scopes", json!([])), ("reason", json!(" ")), ("ticket", json!("a\0"))]
    {
        let mut bad = request.clone();
        bad[field] = value;
        assert_mentions(support.post("/api/break-glass", bad).await.expect(400), field);
    }
}

#[tokio::test]
async fn every_session_stays_on_record_with_its_reads_and_one_closing_entry() {
    let world = world_with_a_file().await;
    let ((sam, _), (sue, _)) =
        (hire(&world, "sam", &["support"]).await, hire(&world, "sue", &["security"]).await);
    let (used, denied, _unanswered, unused) =
        (ask(&sam).await, ask(&sam).await, ask(&sam).await, open(&world, &sam).await);
    sue.post(&format!("{used}/approve"), json!({})).await.ok();
    sue.post(&format!("{denied}/deny"), json!({"reason": "no ticket"})).await.ok();
    for _ in 0..3 {
        sam.get(&format!("{used}/files")).await.ok();
    }
    pass(&world, "400 days").await;
    assert_mentions(sam.get(&format!("{unused}/files")).await.expect(403), "lapsed");
    assert_mentions(sam.get(&format!("{denied}/files")).await.expect(403), "denied");
    eventually("the sessions to be closed", async || {
        world.scalar("SELECT bool_and(closed) FROM break_glass").await
    })
    .await;
    sam.post(&format!("{used}/end"), json!({})).await.ok();

    let listed = sue.get("/api/break-glass").await.ok();
    assert_eq!(column(&listed["items"], "state"), ["lapsed", "lapsed", "denied", "expired"]);
    let first = &listed["items"][3];
    assert_eq!(
        json!([first["requester"]["name"], first["decider"]["name"], first["reason"], first["reads"]]),
        json!(["sam", "sue", "wrong answers", 3])
    );
    let read = "sam listed 1 file of acme under break-glass.";
    let story = [
        "sam asked to read the files of acme for 15 minutes.",
        "sue approved sam's request to read the files of acme for 15 minutes.",
        read,
        read,
        read,
        "Bulkhead closed sam's break-glass session on acme when its time ran out, after 3 reads.",
    ];
    assert_eq!(trail(&world, &format!("id={}", text(&first["id"]))).await, story);
    eventually("the unanswered request to be closed", async || {
        trail(&world, "action=lapse").await.len() == 1
    })
    .await;
}

#[tokio::test]
async fn one_scope_needs_no_list() {
    let world = world_without_gateway().await;
    let ask_for = async |scope| {
        let request = json!({"tenant": "acme", "scopes": scope, "reason": "wrong answers", "ticket": "T-7"});
        world.staff("support").post("/api/break-glass", request).await
    };
    assert_eq!(ask_for("files").await.ok()["scopes"], json!(["files"]));
    assert_mentions(ask_for("flies").await.expect(400), "flies");
}

#[tokio::test]
async fn an_admin_in_security_is_not_the_second_person_for_an_account_they_can_sign_in_to() {
    let world = world_without_gateway().await;
    let (max, _) = hire(&world, "max", &["admin", "security"]).await;
    let (kim, kims_id) = hire(&world, "kim", &["support"]).await;
    max.post(&format!("{}/approve", ask(&kim).await), json!({})).await.ok();

    let account =
        json!({"name": "new", "email": "new@example.com", "roles": ["support"], "password": PASSWORD});
    max.post("/api/staff", account).await.ok();
    max.post(&format!("/api/staff/{kims_id}/password"), json!({"password": PASSWORD})).await.ok();
    for name in ["new", "kim"] {
        let as_them = max.with_token(&text(&sign_in(&world, name, PASSWORD).await.ok()["token"]));
        as_them.post("/api/me/password", json!({"current": PASSWORD, "new": "also known to max"})).await.ok();
        let approval = format!("{}/approve", ask(&as_them).await);
        assert_mentions(max.post(&approval, json!({})).await.expect(403), "whose password they have set");
        world.staff("security").post(&approval, json!({})).await.ok();
    }
}
