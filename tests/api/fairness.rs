//! A busy provider is shared by tokens served, not by who queued most.

use bulkhead_tests::*;

use crate::dimes::{in_background, until_waiting};

async fn four_slots() -> World {
    let world = World::start().await;
    world
        .apply("[[provider]]\nname = \"sim\"\nkind = \"openai\"\nbase_url = \"{sim}\"\nmax_concurrency = 4")
        .await;
    world.sim.pause();
    world
}

fn saying(letter: &str, bytes: usize) -> Value {
    json!({"messages": [{"role": "user", "content": letter.repeat(bytes)}]})
}

/// The first letter and the length of each prompt, in the order that the provider got them.
fn served(world: &World) -> Vec<(char, usize)> {
    let prompts = world
        .sim
        .requests()
        .into_iter()
        .map(|request| request.body["messages"][0]["content"].as_str().unwrap().to_owned());
    prompts.map(|prompt| (prompt.chars().next().unwrap(), prompt.len())).collect()
}

async fn free_slots(world: &World, slots: usize) {
    let before = served(world).len();
    world.sim.release(slots);
    eventually("the slots to fill again", async || world.sim.counts().received == before + slots).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_quiet_tenant_gets_the_next_slot_and_backlogs_share_by_weight() {
    let world = four_slots().await;
    world.apply("[[plan]]\nname = \"double\"\nweight = 2").await;
    let (a, b) = (world.tenant("a", "plan = \"double\"").await, world.tenant("b", "").await);
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let mut calls: Vec<_> = (0..1000).map(|_| in_background(&a, saying("a", 16_000))).collect();
    until_waiting(&world, "a", 996).await;
    calls.push(in_background(&b, saying("b", 800)));
    until_waiting(&world, "b", 1).await;
    free_slots(&world, 1).await;
    assert_eq!(served(&world)[4].0, 'b');

    calls.extend((0..400).map(|_| in_background(&b, saying("b", 800))));
    until_waiting(&world, "b", 400).await;
    world.apply("[[tenant]]\nslug = \"a\"\nname = \"a\"\nplan = \"double\"\nlimits = { queue = 10 }").await;
    assert_eq!(a.chat("past the lowered limit").await.expect(429)["error"]["code"], "queue_full");
    world.sim.resume();
    for call in calls {
        call.await.unwrap().ok();
    }
    let bytes = |letter| {
        served(&world)[5..405].iter().filter(|call| call.0 == letter).map(|call| call.1).sum::<usize>() as f64
    };
    assert!((1.7..2.5).contains(&(bytes('a') / bytes('b'))), "{} against {}", bytes('a'), bytes('b'));
}

#[tokio::test(flavor = "multi_thread")]
async fn long_contexts_leave_a_slot_free_and_the_batch_lane_gives_way() {
    let world = four_slots().await;
    let acme = world.tenant("acme", "").await;
    let mut calls: Vec<_> = (0..4).map(|_| in_background(&acme, saying("l", 80_000))).collect();
    until_waiting(&world, "acme", 1).await;
    calls.push(in_background(&acme.with_header("x-bulkhead-lane", "batch"), saying("s", 10)));
    eventually("the short call to take the last slot", async || served(&world).get(3) == Some(&('s', 10)))
        .await;

    calls.push(in_background(&acme.with_header("x-bulkhead-lane", "batch"), saying("b", 10)));
    until_waiting(&world, "acme", 2).await;
    calls.push(in_background(&acme, saying("i", 10)));
    until_waiting(&world, "acme", 3).await;
    free_slots(&world, 2).await;
    assert!(served(&world).iter().all(|call| call.0 != 'b'), "{:?}", served(&world));
    world.sim.resume();
    for call in calls {
        call.await.unwrap().ok();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backlog_that_cannot_start_keeps_no_slots_from_another_gateway() {
    let world = four_slots().await;
    let other = world.start_gateway().await;
    let (narrow, wide) =
        (world.tenant("narrow", "limits = { concurrency = 1 }").await, world.tenant("wide", "").await);
    let mut calls: Vec<_> =
        (0..20).map(|_| in_background(&narrow.via(&world.gateway()), json!({}))).collect();
    until_waiting(&world, "narrow", 19).await;
    calls.extend((0..9).map(|_| in_background(&wide.via(&other), json!({}))));
    eventually("every slot to be in use", async || world.sim.counts().running == 4).await;
    world.sim.resume();
    for call in calls {
        call.await.unwrap().ok();
    }
}

#[tokio::test]
async fn a_call_that_fails_over_does_not_queue_behind_one_waiting_for_its_hold() {
    let world = World::start().await;
    let provider = "[[provider]]\nname = 'spare'\nkind = 'openai'\nbase_url = '{sim}'\nmax_concurrency = 1\n";
    let model = |name, route| {
        format!(
            "[[model]]\nname = '{name}'\n{route}\nmax_output_tokens = 9\nprice = {{ input = '1', output = '1' }}\n"
        )
    };
    let models = model("only", "provider = 'spare'")
        + &model("both", "provider = 'sim'\nfallbacks = [{ provider = 'spare' }]");
    world.apply(&format!("{provider}{models}")).await;
    let (acme, other) =
        (world.tenant("acme", "limits = { concurrency = 1 }").await, world.tenant("other", "").await);
    world.sim.pause();
    let mut calls = vec![in_background(&other, json!({"model": "only"}))];
    eventually("the spare provider to be full", async || world.sim.counts().running == 1).await;
    calls.push(in_background(&acme, json!({"model": "only"})));
    until_waiting(&world, "acme", 1).await;
    world.sim.script(Behaviour::fault(Fault::Garbage));
    calls.push(in_background(&acme, json!({"model": "both"})));
    eventually("the later call to take the tenant's one place", async || world.sim.counts().received == 2)
        .await;
    world.sim.resume();
    for call in calls {
        call.await.unwrap().ok();
    }
}
