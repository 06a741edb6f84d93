//! Support's desk: from a pasted id to why the call was refused, then who waits and which provider fails.

use bulkhead_tests::*;

use crate::desktop::Desktop;
use crate::window::Window;

const CTRL_K: &str = "\u{e009}k\u{e000}";
const ENTER: &str = "\u{e007}";
const OUTCOMES: &str = "table[aria-label=Requests] .badge";

#[tokio::test]
async fn support_explains_a_refusal_a_queue_and_a_failing_provider() {
    let desktop = Desktop::start().await;
    let world = World::start().await;
    world.apply("[[provider]]\nname = 'sim'\nkind = 'openai'\nbase_url = '{sim}'\nmax_concurrency = 2").await;
    let acme =
        world.tenant("acme", "[[tenant.project]]\nname = 'bot'\nlimits = { daily_budget = '0' }").await;
    let bot = world.key("acme", json!({"name": "Help bot", "project": "bot"})).await;
    let noisy = world.tenant("noisy", "").await;
    acme.chat("a private prompt").await.ok();
    let refused = bot.chat("a private prompt").await;
    let window = desktop.open_as(&world, "support").await;

    window.click("Requests").await;
    window.texts(OUTCOMES, |outcomes| outcomes == ["Refused", "OK"]).await;
    refusal(&window, refused.header("x-request-id")).await;

    window.click("Search").await;
    window.fill("Search for", &bot.token[..14]).await;
    window.see("Help bot").await;
    window.capture("search").await;
    window.pick("Help bot").await;
    window.texts("[role=tab][aria-selected=true]", |tabs| tabs == ["Keys"]).await;

    live_list(&window, &world, &acme).await;
    queues(&window, &world, &noisy, &acme).await;
    providers(&window, &world, &acme).await;

    window.resize(1024, 700).await;
    for screen in ["Requests", "Queues", "Providers"] {
        window.click(screen).await;
        window.texts("h1", |titles| titles == [screen]).await;
        window.capture(&format!("small-{}", screen.to_lowercase())).await;
    }
}

async fn refusal(window: &Window, id: &str) {
    window.press(CTRL_K).await;
    window.fill("Search for", &format!("x-request-id: {id}")).await;
    window.press(ENTER).await;
    for words in ["Why it was refused", "Daily budget of $0.00", "Project bot", "Nothing was charged."] {
        window.see(words).await;
    }
    assert!(!window.text().await.contains("private prompt"));
    window.capture("request-refused").await;

    window.click("Copy explanation").await;
    window.see("Copied").await;
    window.press(CTRL_K).await;
    window.texts(".palette input:focus", |boxes| boxes.len() == 1).await;
    window.press("\u{e009}v\u{e000}").await;
    window.see("Refused request").await;
    let pasted = window.run("return document.activeElement.value", json!([])).await;
    assert!(pasted.as_str().unwrap().contains("The project bot has a daily budget of 0"), "{pasted}");
    window.press(ENTER).await;
    window.texts(".palette", <[String]>::is_empty).await;
}

async fn live_list(window: &Window, world: &World, acme: &Client) {
    window.click("Requests").await;
    window.choose("Outcome", "Refused").await;
    window.texts(OUTCOMES, |outcomes| outcomes == ["Refused"]).await;
    window.click("Clear").await;
    window.texts(OUTCOMES, |outcomes| outcomes.len() == 2).await;

    window.click("Pause").await;
    window.see("Resume").await;
    window.see_no("Updated just now").await;
    world.sim.script(Behaviour::fault(Fault::Status(429)));
    acme.chat("hello").await.ok();
    // Long enough for a live list to have polled twice.
    window
        .texts(".updated", |ages| ages[0].split(' ').any(|word| word.parse::<u32>().is_ok_and(|s| s >= 10)))
        .await;
    assert_eq!(window.texts(OUTCOMES, |_| true).await, ["Refused", "OK"]);
    window.click("Resume").await;
    window.texts(OUTCOMES, |outcomes| outcomes == ["OK", "Refused", "OK"]).await;
    window.capture("requests").await;

    window.open_row("OK").await;
    window.texts("table[aria-label='Provider attempts'] .badge", |statuses| statuses == ["429", "200"]).await;
    window.capture("request").await;
}

async fn queues(window: &Window, world: &World, noisy: &Client, acme: &Client) {
    window.click("Queues").await;
    window.see("no tenant is crowding another").await;
    world.sim.pause();
    let flood = futures_util::future::join_all((0..6).map(|_| noisy.chat("hello")));
    let single = async {
        eventually("the slots to fill", async || world.sim.counts().running == 2).await;
        acme.chat("hello").await
    };
    let watch = async {
        window.see("noisy is crowding sim. It holds 2 of 2 slots, with 4 calls waiting.").await;
        window.see("Also waiting there: acme").await;
        window.capture("queues").await;
        world.sim.resume();
    };
    tokio::join!(flood, single, watch);
}

async fn providers(window: &Window, world: &World, acme: &Client) {
    world.sim.script(Behaviour::fault(Fault::Status(503)));
    acme.chat("hello").await.ok();
    window.click("Providers").await;
    window.texts("table[aria-label='Tenants affected'] td", |cells| cells == ["acme", "2"]).await;
    window.texts("table[aria-label=Providers] td:nth-child(5)", |rate_limited| rate_limited == ["1"]).await;
    window.capture("providers").await;

    window.click("acme").await;
    window.click("0 ms").await;
    window.texts("table[aria-label=Queues] a", |tenants| tenants == ["acme"]).await;
    window.click("acme").await;
    window.click("Statement").await;
    window.open_row("").await;
    window.texts("table[aria-label=Events]", |tables| tables.len() == 1).await;
    window.open_row("OK").await;
    window.click("Open its waits").await;
    window.see("Explanation for the customer").await;
}
