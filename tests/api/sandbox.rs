//! `bulkhead sandbox`, and `bulkhead serve` and `init` as an operator runs them.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use bulkhead_sandbox::{Child, Manifest};
use bulkhead_tests::*;
use tempfile::TempDir;

/// Runs in `home`, so that `dir` can be relative.
fn sandbox_command(home: &Path, dir: &str, flags: &[&str]) -> Command {
    let mut command = bulkhead();
    command.current_dir(home).args(["sandbox", "--dir", dir]).args(flags);
    command
}

async fn open(home: &Path, dir: &str, flags: &[&str]) -> (Child, Manifest) {
    let (mut command, log) = (sandbox_command(home, dir, flags), home.join("log"));
    command.stdout(Stdio::null()).stderr(File::create(&log).unwrap());
    let mut sandbox = Child::spawn(command).unwrap();
    eventually("the sandbox to open", async || {
        let log = fs::read_to_string(&log).unwrap();
        assert!(sandbox.exited().is_none(), "{log}");
        log.contains("Ready")
    })
    .await;
    (sandbox, serde_json::from_slice(&fs::read(home.join(dir).join("sandbox.json")).unwrap()).unwrap())
}

fn staff(manifest: &Manifest, role: &str) -> Client {
    Client::new(&manifest.control_url, &manifest.tokens[role])
}

async fn assert_stories_are_true(manifest: &Manifest) {
    for (id, attention) in
        [("noisy_neighbour", "queue_slow"), ("budget", "budget_near"), ("spike", "spend_spike")]
    {
        let path =
            format!("/api/tenants/{}", manifest.stories.iter().find(|story| story.id == id).unwrap().tenant);
        let support = staff(manifest, "support");
        eventually(id, async || {
            support.get(&path).await.ok()["attention"].as_array().unwrap().contains(&json!(attention))
        })
        .await;
    }
}

#[tokio::test]
async fn the_demo_tells_its_stories_and_still_does_after_a_crash() {
    let home = TempDir::new().unwrap();
    let (mut sandbox, manifest) = open(home.path(), "demo", &[]).await;
    let fleet = staff(&manifest, "finance").get("/api/tenants").await.ok();
    assert_eq!(fleet["total"], 40);
    for tier in ["pool", "shard", "bridge", "silo"] {
        assert!(
            fleet["items"].as_array().unwrap().iter().any(|tenant| tenant["tier"] == tier),
            "no {tier} tenant"
        );
    }
    assert_stories_are_true(&manifest).await;
    let visitor = Client::new(&manifest.gateway_url, manifest.demo_key.as_ref().unwrap());
    let answer = visitor.chat_with(json!({"model": manifest.demo_model, "max_tokens": 8})).await.ok();
    assert!(answer["choices"][0]["message"]["content"].as_str().unwrap().contains("simulated"));
    let files = visitor.get("/v1/files").await.ok()["data"].take();
    assert_ne!(files, json!([]));

    // Every port is taken on reopening, the providers' included, so their addresses must follow.
    sandbox.stop(libc::SIGKILL).await;
    let state: Value =
        serde_json::from_slice(&fs::read(home.path().join("demo/state.json")).unwrap()).unwrap();
    let ports = state["ports"].as_object().unwrap().values().map(|port| port.as_u64().unwrap() as u16);
    let _taken: Vec<_> = ports.map(|port| std::net::TcpListener::bind(("127.0.0.1", port))).collect();
    let (mut sandbox, reopened) = open(home.path(), "demo", &[]).await;
    assert_ne!(reopened.gateway_url, manifest.gateway_url);
    let visitor = Client::new(&reopened.gateway_url, &visitor.token);
    visitor.chat_with(json!({"model": reopened.demo_model, "max_tokens": 8})).await.ok();
    assert_eq!(visitor.get("/v1/files").await.ok()["data"], files);
    assert_stories_are_true(&reopened).await;
    assert!(sandbox.stop(libc::SIGTERM).await.success());
}

#[tokio::test]
async fn an_empty_sandbox_works_deep_under_a_private_folder_and_runs_once() {
    let home = TempDir::new().unwrap();
    fs::set_permissions(home.path(), fs::Permissions::from_mode(0o700)).unwrap();
    let dir = format!("it's a 100% \"odd\" name/{}/sandbox", "deep/".repeat(30));
    let (mut sandbox, manifest) = open(home.path(), &dir, &["--empty"]).await;
    let published = home.path().join(&dir).join("sandbox.json");
    assert_eq!(fs::metadata(&published).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(manifest.gateway_url.ends_with("/v1"));
    assert_eq!(
        Vec::from_iter(manifest.tokens.keys()),
        ["admin", "finance", "operator", "security", "support"]
    );
    assert_eq!(staff(&manifest, "support").get("/api/tenants").await.ok()["total"], 0);
    staff(&manifest, "operator")
        .post("/api/config", json!({"tenant": [{"slug": "acme", "name": "Acme"}]}))
        .await
        .ok();

    let second = Ran::of(sandbox_command(home.path(), &dir, &[]), "").await;
    assert!(second.stderr.contains("already in use") && published.exists(), "{second:?}");

    assert!(sandbox.stop(libc::SIGTERM).await.success());
    assert!(!published.exists() && !home.path().join(&dir).join("postgres/data/postmaster.pid").exists());
    let (mut sandbox, reopened) = open(home.path(), &dir, &[]).await;
    assert_eq!(staff(&reopened, "support").get("/api/tenants").await.ok()["total"], 1);
    sandbox.stop(libc::SIGTERM).await;

    let mut serve = bulkhead();
    serve.current_dir(home.path()).args([
        "serve",
        "--gateway-listen=127.0.0.1:0",
        "--control-listen=127.0.0.1:0",
        "--dir",
        &dir,
    ]);
    let refused = Ran::of(serve, "").await;
    assert!(refused.stderr.contains("holds a sandbox installation"), "{refused:?}");
}

#[tokio::test]
async fn a_stopping_gateway_finishes_its_calls_and_takes_no_more() {
    let world = World::start().await;
    let (acme, gateway) = (world.tenant("acme", "").await, world.gateway());
    world.sim.pause();
    let (answer, status) = tokio::join!(acme.chat("Hello"), async {
        eventually("the call to reach the provider", async || world.sim.counts().running == 1).await;
        gateway.signal(libc::SIGTERM);
        eventually("new calls to be turned away", async || acme.get("/v1/models").await.status != 200).await;
        world.sim.resume();
        gateway.ended().await
    });
    answer.ok();
    assert!(status.success());
    assert_eq!(world.spend("acme").await["requests"], 1);
}

#[tokio::test]
async fn init_prepares_a_database_that_only_its_serving_role_and_master_key_may_serve() {
    let world = World::start_with(Setup { gateways: 0, catalog: false, ..Setup::default() }).await;
    let admin_url = format!("{}_other", world.admin_url);
    let init = async || world.run(&["init"], &[("BULKHEAD_ADMIN_URL", &admin_url)], "").await.ok();
    let serving_url = init().await;
    assert_eq!(init().await, serving_url);

    let serve = ["serve", "--only", "control", "--control-listen", "127.0.0.1:0"];
    let wrong_key = world
        .run(
            &serve,
            &[("BULKHEAD_DATABASE_URL", serving_url.trim()), ("BULKHEAD_MASTER_KEY", &"0".repeat(64))],
            "",
        )
        .await;
    assert!(!wrong_key.success && wrong_key.stderr.contains("master key"), "{wrong_key:?}");
    let superuser = world.run(&serve, &[("BULKHEAD_DATABASE_URL", &admin_url)], "").await;
    assert!(!superuser.success && superuser.stderr.contains("row-level security"), "{superuser:?}");
}
