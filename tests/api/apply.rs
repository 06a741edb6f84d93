//! `bulkhead apply`.

use bulkhead_tests::*;

use crate::desk::*;

const FILE: &str = r#"
[platform]
limits = { concurrency = 500 }

[[plan]]
name = "team"
weight = 2
limits = { tpm = 90000 }

[[provider]]
name = "local"
kind = "openai"
base_url = "{sim}"
api_key_env = "SIM_KEY"
max_concurrency = 64

[[model]]
name = "small"
provider = "local"
max_output_tokens = 4096
cost = { input = "0.40", cached_input = "0.04", output = "2.40" }
price = { input = "0.50", cached_input = "0.05", output = "3.00" }

[[model]]
name = "unpriced"
provider = "local"
upstream_model = "embed-v2"
fallbacks = [{ provider = "local", upstream_model = "embed-v1" }]
dimensions = 384

[[tenant]]
slug = "acme"
name = "Acme GmbH"
tier = "pool"
embedding_model = "embed"
cache = "exact"
limits = { monthly_budget = "100.00", rpm = 600, concurrency = 8 }
plan = "team"
time_zone = "Europe/Berlin"

[[tenant.project]]
name = "bot"
workspace = "labs"
limits = { daily_budget = "5" }
"#;

async fn empty_world() -> World {
    World::start_with(Setup { gateways: 0, catalog: false, ..Setup::default() }).await
}

async fn apply(world: &World, toml: &str, flags: &[&str]) -> Ran {
    std::fs::write(world.dir().join("bulkhead.toml"), toml.replace("{sim}", &world.sim.base_url())).unwrap();
    world.run(&[&["apply", "bulkhead.toml"], flags].concat(), &[], "").await
}

async fn catalog(world: &World) -> Value {
    world.staff("operator").get("/api/config").await.ok()
}

#[tokio::test]
async fn a_dry_run_shows_what_apply_then_does_once() {
    let world = empty_world().await;
    let before = (catalog(&world).await, trail(&world, "").await);
    let changes = "change platform settings: limits.concurrency from none to 500\ncreate plan team\ncreate provider local\n\
        create model small\ncreate model unpriced\ncreate tenant acme\ncreate project acme/bot\n";
    assert_eq!(
        apply(&world, FILE, &["--dry-run"]).await.stdout,
        format!("{changes}This was a dry run: nothing was applied.\n")
    );
    assert_eq!((catalog(&world).await, trail(&world, "").await), before);
    assert_eq!(apply(&world, FILE, &[]).await.stdout, format!("{changes}Applied 7 changes.\n"));

    let version: i64 = world.scalar("SELECT version FROM policy_clock").await;
    let respelled = FILE
        .replace("\"100.00\"", "\"100\"")
        .replace("{sim}", "{sim}/")
        .replace("tier = \"pool\"", "tier = \"bridge\"");
    assert_eq!(apply(&world, &respelled, &[]).await.stdout, "No changes.\n");
    assert_eq!(world.scalar::<i64>("SELECT version FROM policy_clock").await, version);

    let operator = world.staff("operator");
    let acme = operator.get("/api/tenants/acme").await.ok();
    assert_eq!(
        json!([acme["tier"], acme["status"], acme["home"]["routing_version"]]),
        json!(["pool", "active", 1])
    );
    assert_eq!(acme["spend"], json!({"charged": "0.00", "cost": "0.00", "held": "0.00", "requests": 0}));
    assert_eq!(json!([acme["queue"]["depth"], acme["queue"]["oldest_ms"]]), json!([0, 0]));
    assert_eq!(
        column(&acme["quotas"], "kind"),
        ["monthly_budget", "rpm", "tpm", "concurrency", "daily_budget"]
    );
    assert_eq!(column(&operator.get("/api/tenants/acme/workspaces").await.ok(), "name"), ["default", "labs"]);

    let shown = catalog(&world).await;
    let settings = |list: &str| {
        shown[list].as_array().unwrap().iter().map(|entry| entry["settings"].clone()).collect::<Vec<_>>()
    };
    let sent_back = json!({
        "platform": shown["platform"], "plan": settings("plans"), "provider": settings("providers"), "model": settings("models"),
        "tenant": [acme["settings"]],
    });
    assert_eq!(operator.post("/api/config", sent_back.clone()).await.ok()["changes"], json!([]));
    assert!(!shown.to_string().contains("sim-secret") && shown["providers"][0]["has_api_key"] == true);
    operator.post("/api/config?only_new=true", json!({"tenant": sent_back["tenant"]})).await.expect(409);
    for used in ["plans/team", "providers/local", "models/small"] {
        assert_mentions(operator.delete(&format!("/api/{used}")).await.expect(409), "cannot be deleted");
    }
}

#[tokio::test]
async fn a_mistake_names_its_entry_and_nothing_is_applied() {
    let world = empty_world().await;
    for (right, wrong, told) in [
        ("plan = \"team\"", "plan = \"teem\"", "tenant \"acme\": there is no plan \"teem\""),
        ("Europe/Berlin", "Berlin", "tenant \"acme\": time_zone \"Berlin\""),
        ("slug = \"acme\"", "slug = \"Acme\"", "tenant \"Acme\": slug is"),
        ("rpm = 600", "rmp = 600", "tenant \"acme\": unknown field `rmp`"),
        ("rpm = 600", "rpm = -1", "limits.rpm"),
        ("Acme GmbH", "Acme\\u0000", "tenant \"acme\": name cannot contain"),
        (
            "daily_budget = \"5\"",
            "daily_budget = \"-5\"",
            "tenant \"acme\": project \"bot\": limits.daily_budget",
        ),
        ("input = \"0.50\"", "input = 0.5", "price.input"),
        (", output = \"3.00\"", "", "model \"small\": price: the output rate is missing"),
        (
            "{ provider = \"local\"",
            "{ provider = \"far\"",
            "model \"unpriced\": there is no provider \"far\"",
        ),
        ("name = \"unpriced\"", "name = \"small\"", "model \"small\": it is listed twice"),
        ("dimensions = 384", "", "model \"unpriced\": give either"),
        ("SIM_KEY", "UNSET_KEY", "provider \"local\": the environment variable UNSET_KEY is not set"),
        ("{sim}", "localhost:8080", "provider \"local\": base_url must be"),
        (
            "max_concurrency = 64",
            "max_concurrency = 4000000000",
            "provider \"local\": max_concurrency must be",
        ),
        ("[[plan]]", "[[plans]]", "unknown section `plans`"),
        ("weight = 2", "weight =", "line 7"),
    ] {
        let ran = apply(&world, &FILE.replace(right, wrong), &[]).await;
        assert!(!ran.success, "{wrong}");
        assert_mentions(ran.stderr, told);
    }
    assert_eq!(
        world.scalar::<i64>("SELECT (SELECT count(*) FROM providers) + (SELECT count(*) FROM plans)").await,
        0
    );
}

#[tokio::test]
async fn a_changed_price_is_a_new_version_and_the_old_one_stays() {
    let world = empty_world().await;
    apply(&world, FILE, &[]).await.ok();
    let dearer = FILE.replace("\"3.00\" }", "\"4.00\" }\neffective_at = 2999-01-01");
    assert_mentions(apply(&world, &dearer, &[]).await.stdout, "price.output from 3.00 to 4.00");
    assert_eq!(apply(&world, &dearer, &[]).await.stdout, "No changes.\n");
    apply(&world, &dearer.replace("4096", "2048"), &[]).await.ok();

    let shown = catalog(&world).await;
    let versions = shown["models"][0]["prices"].as_array().unwrap().iter();
    let versions: Vec<_> =
        versions.map(|version| json!([version["version"], version["price"]["output"]])).collect();
    assert_eq!(versions, [json!([2, "4.00"]), json!([1, "3.00"])]);
    assert_eq!(shown["models"][0]["prices"][0]["effective_at"], "2999-01-01T00:00:00Z");
    assert_eq!(shown["models"][1]["prices"], json!([]));
}

#[tokio::test]
async fn sending_calls_elsewhere_holds_the_whole_file_for_security() {
    let world = empty_world().await;
    apply(&world, FILE, &[]).await.ok();
    let security = world.staff("security");
    let pending = async || security.get("/api/approvals?state=pending").await.ok()["items"].take();
    let mut file = FILE.to_owned();
    for (old, new) in [("{sim}", "{sim}/next"), ("embed-v1", "embed-v0"), ("embed-v2", "embed-v3")] {
        let before = catalog(&world).await;
        file = file.replace(old, new).replace("weight = 2", "weight = 3");
        for _ in 0..2 {
            assert_mentions(
                apply(&world, &file, &[]).await.stdout,
                "Nothing is applied until security approves",
            );
        }
        assert_eq!(catalog(&world).await, before);
        let waiting = pending().await;
        assert_eq!(waiting.as_array().unwrap().len(), 1);
        assert_mentions(&waiting[0]["details"][0], new.trim_start_matches("{sim}"));
        assert_mentions(&waiting[0]["details"], &format!("{}/next", world.sim.base_url()));
        world.approve_all().await;
        assert_eq!(apply(&world, &file, &[]).await.stdout, "No changes.\n");
    }

    apply(&world, FILE, &[]).await.ok();
    apply(&world, &file.replace("rpm = 600", "rpm = 5"), &[]).await.ok();
    let stale = json!({"approval": pending().await[0]});
    assert_mentions(approve(&world, &stale).await.expect(409), "has changed since");
    assert_eq!(pending().await.as_array().unwrap().len(), 1);
}
