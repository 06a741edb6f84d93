//! Moving tenants between homes while they read, write and delete.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use bulkhead_tests::*;
use tokio::task::JoinHandle;

use crate::files::{noise, path};
use crate::homes::{add_server, count, execute, home_of, open_home, plain_administrator};

/// Clients that write through one gateway and read and delete through the other, and remember what they were told.
struct Traffic {
    app: Client,
    stop: Arc<AtomicBool>,
    rounds: Arc<AtomicU64>,
    clients: Vec<JoinHandle<BTreeMap<String, Vec<u8>>>>,
}

impl Traffic {
    async fn start(world: &World, app: &Client) -> Self {
        let (stop, rounds) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicU64::new(0)));
        let gateways = world.gateways();
        let client = |seed: usize| {
            let [writer, reader] = [seed, seed + 1].map(|n| app.via(&gateways[n % gateways.len()]));
            tokio::spawn(Self::client(seed as u64, writer, reader, stop.clone(), rounds.clone()))
        };
        let traffic = Self { app: app.clone(), clients: (0..3).map(client).collect(), stop, rounds };
        traffic.flow().await;
        traffic
    }

    async fn client(
        seed: u64,
        writer: Client,
        reader: Client,
        stop: Arc<AtomicBool>,
        rounds: Arc<AtomicU64>,
    ) -> BTreeMap<String, Vec<u8>> {
        let (mut random, mut kept) = (fastrand::Rng::with_seed(seed), BTreeMap::new());
        while !stop.load(Relaxed) {
            let content = noise(random.u64(..), if random.u8(..20) == 0 { 300_000 } else { 200 });
            let file = path(&writer.upload("load", &content).await.ok());
            let read = reader.get(&format!("{file}/content")).await;
            assert!(
                read.status == 200 && read.bytes == content,
                "{file} answered {} just after it was written",
                read.status
            );
            kept.insert(file, content);
            if random.u8(..3) > 0 {
                let victim = random.choice(kept.keys()).unwrap().clone();
                reader.delete(&victim).await.ok();
                writer.get(&victim).await.expect(404);
                kept.remove(&victim);
            }
            rounds.fetch_add(1, Relaxed);
        }
        kept
    }

    /// Returns once more writes have been answered.
    async fn flow(&self) {
        let before = self.rounds.load(Relaxed);
        eventually("traffic to flow", async || {
            assert!(!self.clients.iter().any(JoinHandle::is_finished), "a request failed");
            self.rounds.load(Relaxed) >= before + 10
        })
        .await;
    }

    /// Stops, and checks that the tenant has exactly the files that were acknowledged and not deleted.
    async fn reconcile(self) {
        self.flow().await;
        self.stop.store(true, Relaxed);
        let mut kept = BTreeMap::new();
        for client in self.clients {
            kept.extend(client.await.expect("no request failed"));
        }
        let listing = self.app.get("/v1/files").await.ok();
        let listed: BTreeSet<_> = listing["data"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|file| file["filename"] == "load")
            .map(path)
            .collect();
        assert_eq!(listed, kept.keys().cloned().collect());
        for (file, content) in kept {
            assert!(self.app.get(&format!("{file}/content")).await.bytes == content, "{file} changed");
        }
    }
}

async fn request(world: &World, mut body: Value) -> Reply {
    body["reason"] = "Contract change".into();
    world.staff("operator").post("/api/tenants/acme/migrations", body).await
}

/// Asks for a move, has security approve it if it needs that, and returns its path.
async fn start(world: &World, body: Value) -> String {
    let migration = request(world, body).await.ok();
    let path = format!("/api/migrations/{}", migration["id"].as_str().unwrap());
    if migration["state"] == "awaiting_approval" {
        world.staff("security").post(&format!("{path}/approve"), json!({})).await.ok();
    }
    path
}

async fn until(world: &World, path: &str, reached: impl Fn(&Value) -> bool) -> Value {
    let operator = world.staff("operator");
    eventually_some("the move to get further", async || {
        let migration = operator.get(path).await.ok();
        assert!(reached(&migration) || migration["finished_at"].is_null(), "it ended early: {migration}");
        reached(&migration).then_some(migration)
    })
    .await
}

async fn ended(world: &World, path: &str, state: &str) -> Value {
    until(world, path, |migration| migration["state"] == state).await
}

fn step<'a>(migration: &'a Value, name: &str) -> &'a Value {
    migration["steps"].as_array().unwrap().iter().find(|step| step["step"] == name).unwrap()
}

async fn own_databases(world: &World) -> i64 {
    world.scalar("SELECT count(*) FROM pg_database WHERE datname LIKE '%\\_bridge\\_%'").await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_busy_tenant_moves_in_all_twelve_directions_and_loses_nothing() {
    let world = World::start_with(Setup { gateways: 2, ..Setup::default() }).await;
    add_server(&world, "spare", &plain_administrator(&world.extra_postgres().await, "postgres").await, true)
        .await;
    let (app, neighbour) = (world.tenant("acme", "").await, world.tenant("globex", "").await);
    let neighbours_file = path(&neighbour.upload("theirs", "theirs").await.ok());
    app.upload("large", noise(0, 2 << 20)).await.ok();
    app.chat("hello").await.ok();
    let spend = world.spend("acme").await;
    let traffic = Traffic::start(&world, &app).await;

    let tour = [
        "pool", "bridge", "pool", "shard", "pool", "silo", "shard", "bridge", "shard", "silo", "bridge",
        "silo", "pool",
    ];
    for (version, pair) in (2..).zip(tour.windows(2)) {
        let migration = ended(&world, &start(&world, json!({"to": pair[1]})).await, "done").await;
        assert_eq!((&migration["from"], &migration["routing_version"]), (&json!(pair[0]), &json!(version)));
        assert!(
            migration["steps"].as_array().unwrap().iter().all(|step| step["state"] == "done"),
            "{migration}"
        );
        let parts = &migration["verification"][1];
        assert!(
            parts["source"] == parts["destination"] && parts["source"]["rows"].as_u64().unwrap() >= 8,
            "{parts}"
        );
        assert_eq!(world.staff("support").get("/api/tenants/acme").await.ok()["tier"], pair[1]);
        println!(
            "{} to {}: writes paused for {} ms",
            pair[0],
            pair[1],
            migration["write_pause_ms"].as_u64().unwrap()
        );
        traffic.flow().await;
    }
    traffic.reconcile().await;

    assert_eq!(world.spend("acme").await, spend);
    assert_eq!(neighbour.get(&format!("{neighbours_file}/content")).await.text, "theirs");
    let mut pool = open_home(&world, "acme").await;
    assert_eq!(
        count(&mut pool, "pg_namespace WHERE nspname LIKE 'shard%'").await
            + count(&mut pool, "changes").await,
        0
    );
    assert_eq!(own_databases(&world).await, 0);
    let history = world.staff("support").get("/api/migrations?tenant=acme&limit=10").await.ok();
    let rest = world
        .staff("support")
        .get(&format!("/api/migrations?after={}", history["next"].as_str().unwrap()))
        .await
        .ok();
    assert_eq!((&history["items"][0]["to"], rest["items"].as_array().unwrap().len()), (&json!("pool"), 2));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_plan_counts_the_tenants_rows_and_a_move_between_servers_verifies_and_removes_them() {
    let world = World::start().await;
    let (app, neighbour) = (world.tenant("acme", "").await, world.tenant("globex", "").await);
    neighbour.upload("theirs", "theirs").await.ok();
    let file = path(&app.upload("ours", noise(0, 600_000)).await.ok());
    let plan = world.staff("operator").get("/api/tenants/acme/migration-plan?to=silo").await.ok();
    assert_eq!((&plan["stores"][0]["rows"], &plan["stores"][1]["rows"]), (&json!(1), &json!(3)));
    assert!((600_000..601_000).contains(&plan["stores"][1]["bytes"].as_u64().unwrap()));
    assert_eq!(plan["checks"][1]["passed"], false);
    for (body, status) in [
        (json!({"to": "silo"}), 409),
        (json!({"to": "pool"}), 409),
        (json!({"to": "shard", "bytes_per_second": 0}), 400),
    ] {
        request(&world, body).await.expect(status);
    }
    world
        .staff("operator")
        .post("/api/tenants/acme/migrations", json!({"to": "shard", "reason": " "}))
        .await
        .expect(400);

    let mut pool = open_home(&world, "acme").await;
    execute(&mut pool, "CREATE TABLE forgotten (tenant_id uuid)").await;
    assert!(request(&world, json!({"to": "shard"})).await.text.contains("forgotten"));
    execute(&mut pool, "DROP TABLE forgotten").await;

    add_server(&world, "second", &world.extra_postgres().await, false).await;
    let migration =
        ended(&world, &start(&world, json!({"to": "pool", "server": "second"})).await, "done").await;
    assert_eq!([0, 1].map(|store| migration["verification"][store]["destination"]["rows"].clone()), [1, 3]);
    assert_eq!((count(&mut pool, "files").await, count(&mut pool, "file_parts").await), (1, 1));
    assert!(app.get(&format!("{file}/content")).await.bytes == noise(0, 600_000));
    let audit = world.staff("security").get("/api/audit?topic=migration").await.text;
    assert!(
        ["start_migration", "switch_route", "finish_migration", "Contract change"]
            .iter()
            .all(|part| audit.contains(part)),
        "{audit}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_weaker_tier_waits_for_security_and_a_failed_verification_never_switches() {
    let world = World::start().await;
    let (operator, security) = (world.staff("operator"), world.staff("security"));
    world.tenant("globex", "").await;
    let app = world.tenant("acme", "tier = \"shard\"").await;
    let file = path(&app.upload("ours", "ours").await.ok());
    let home = home_of(&world, "acme").await;

    let asked = request(&world, json!({"to": "pool"})).await.ok();
    let id = asked["id"].as_str().unwrap();
    assert_eq!(asked["state"], "awaiting_approval");
    request(&world, json!({"to": "bridge"})).await.expect(409);
    operator.post(&format!("/api/migrations/{id}/approve"), json!({})).await.expect(403);
    security
        .post(&format!("/api/approvals/{id}/deny"), json!({"reason": "The contract says shard"}))
        .await
        .ok();
    assert!(ended(&world, &format!("/api/migrations/{id}"), "denied").await["started_at"].is_null());

    let mut pool = open_home(&world, "globex").await;
    let damage = "CREATE FUNCTION damage() RETURNS trigger LANGUAGE plpgsql AS $$
                  BEGIN NEW.content := set_byte(NEW.content, 0, get_byte(NEW.content, 0) # 1); RETURN NEW; END $$;
                  CREATE TRIGGER damage BEFORE INSERT ON file_parts FOR EACH ROW EXECUTE FUNCTION damage()";
    execute(&mut pool, damage).await;
    let failed = ended(&world, &start(&world, json!({"to": "pool"})).await, "failed").await;
    assert!(
        failed["error"].as_str().unwrap().contains("Verification failed") && failed["switched_at"].is_null(),
        "{failed}"
    );
    assert_eq!([0, 1].map(|store| failed["verification"][store]["matches"].clone()), [true, false]);
    assert_eq!(home_of(&world, "acme").await, home);
    assert_eq!(count(&mut pool, "file_parts").await, 0);
    assert_eq!(app.get(&format!("{file}/content")).await.text, "ours");
    app.upload("more", "more").await.ok();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_move_that_is_cancelled_or_runs_out_of_time_leaves_the_tenant_where_it_was() {
    let world = World::start_with(Setup { gateways: 2, ..Setup::default() }).await;
    let (operator, app) = (world.staff("operator"), world.tenant("acme", "").await);
    app.upload("large", noise(0, 1 << 20)).await.ok();
    let home = home_of(&world, "acme").await;
    let traffic = Traffic::start(&world, &app).await;

    let slow = json!({"to": "bridge", "bytes_per_second": 1024});
    let (one, other) = tokio::join!(request(&world, slow.clone()), request(&world, slow));
    assert_eq!(BTreeSet::from([one.status, other.status]), BTreeSet::from([200, 409]));
    let migration =
        format!("/api/migrations/{}", one.json["id"].as_str().or(other.json["id"].as_str()).unwrap());
    until(&world, &migration, |migration| step(migration, "copy")["rows"] != 0).await;
    assert_eq!(own_databases(&world).await, 1);
    operator.post(&format!("{migration}/cancel"), json!({})).await.ok();
    assert_eq!(step(&ended(&world, &migration, "cancelled").await, "copy")["state"], "stopped");
    operator.post(&format!("{migration}/cancel"), json!({})).await.expect(409);

    let late =
        start(&world, json!({"to": "bridge", "bytes_per_second": 1024, "time_limit_seconds": 1})).await;
    assert!(ended(&world, &late, "failed").await["error"].as_str().unwrap().contains("time limit"));
    traffic.reconcile().await;
    assert_eq!((home_of(&world, "acme").await, own_databases(&world).await), (home, 0));
    assert_eq!(count(&mut open_home(&world, "acme").await, "changes").await, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_move_killed_while_copying_at_the_fence_and_after_its_decision_still_ends_well() {
    let world = World::start_with(Setup { gateways: 2, ..Setup::default() }).await;
    let app = world.tenant("acme", "").await;
    app.upload("large", noise(0, 1 << 20)).await.ok();
    let traffic = Traffic::start(&world, &app).await;

    // Each gate is a lock that this test holds, and that stops the mover at one exact point.
    let mut pool = open_home(&world, "acme").await;
    let gate = "CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$
                BEGIN PERFORM pg_advisory_xact_lock(TG_ARGV[0]::int); RETURN NEW; END $$";
    execute(&mut pool, &format!("{gate}; SELECT pg_advisory_lock(3)")).await;
    execute(&mut pool, "CREATE TRIGGER gate BEFORE UPDATE ON tenant_states FOR EACH ROW WHEN (NEW.state = 'retired') EXECUTE FUNCTION gate(3)").await;
    let mut control = world.sql().acquire().await.unwrap();
    execute(&mut control, &format!("{gate}; SELECT pg_advisory_lock(2)")).await;
    execute(
        &mut control,
        "CREATE TRIGGER gate BEFORE UPDATE OF home_id ON routes FOR EACH ROW EXECUTE FUNCTION gate(2)",
    )
    .await;

    let migration = start(&world, json!({"to": "bridge", "bytes_per_second": 1024})).await;
    until(&world, &migration, |migration| step(migration, "copy")["rows"] != 0).await;
    world.control().kill().await;
    traffic.flow().await;
    world.execute("UPDATE migrations SET bytes_per_second = 1e9").await;
    world.control().restart().await;

    for (gate, holder, tier) in [(2, &mut *control, "pool"), (3, &mut pool, "bridge")] {
        let waiting = format!(
            "pg_locks WHERE locktype = 'advisory' AND classid = 0 AND objid = {gate} AND NOT granted"
        );
        eventually("the mover to reach the gate", async || count(holder, &waiting).await == 1).await;
        world.control().kill().await;
        execute(
            holder,
            &format!("SELECT pg_terminate_backend(pid) FROM {waiting}; SELECT pg_advisory_unlock({gate})"),
        )
        .await;
        assert_eq!(home_of(&world, "acme").await["tier"], tier);
        app.get("/v1/files?limit=1").await.ok();
        world.control().restart().await;
    }
    let done = ended(&world, &migration, "done").await;
    assert_eq!(done["routing_version"], 2);
    traffic.reconcile().await;
    assert_eq!(count(&mut pool, "file_parts").await, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mover_that_wakes_after_another_has_finished_changes_nothing() {
    let world = World::start().await;
    let (store, app) = (world.store().await, world.tenant("acme", "").await);
    app.upload("large", noise(0, 1 << 20)).await.ok();
    let migration = start(&world, json!({"to": "shard", "bytes_per_second": 1024})).await;
    until(&world, &migration, |migration| migration["state"] == "running").await;
    assert!(store.claim_migration(true).await.unwrap().is_none(), "two control planes have the same move");

    world.control().stop().await;
    let sleeper =
        eventually_some("the move to be free", async || store.claim_migration(true).await.unwrap()).await;
    world.execute("UPDATE migrations SET bytes_per_second = 1e9, leased_until = now()").await;
    world.control().restart().await;
    let done = ended(&world, &migration, "done").await;
    sleeper.run(std::future::pending()).await;

    assert_eq!(world.staff("operator").get(&migration).await.ok(), done);
    // The gateway still has the old route, which the sleeper must not have reopened.
    app.upload("late", "late").await.ok();
    assert_eq!(count(&mut open_home(&world, "acme").await, "files").await, 2);
}
