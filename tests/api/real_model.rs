//! The official OpenAI SDK, the gateway, and llama.cpp running a small real model.

use std::fs::{self, File};
use std::process::Command;

use bulkhead_sandbox::Child;
use bulkhead_tests::*;

async fn start_llama(world: &World) -> (Child, Client) {
    let (paths, log_path) = (peer("llama").await, world.dir().join("llama.log"));
    let log = File::create(&log_path).unwrap();
    let mut command = Command::new(&paths[0]);
    command.args([
        "--offline",
        "--no-ui",
        "--metrics",
        "--host",
        "127.0.0.1",
        "--port",
        "0",
        "--ctx-size",
        "1024",
        "--threads",
        "1",
    ]);
    command.args(["--parallel", "1", "--model", &paths[1]]).stdout(log.try_clone().unwrap()).stderr(log);
    let mut server = Child::spawn(command).unwrap();
    let url = eventually_some("llama.cpp to listen", async || {
        let log = fs::read_to_string(&log_path).unwrap_or_default();
        assert!(server.exited().is_none(), "{log}");
        Some(log.split_once("listening on ")?.1.split_once('\n')?.0.trim().to_owned())
    })
    .await;
    let client = Client::new(&url, "");
    eventually("llama.cpp to load the model", async || client.get("/health").await.status == 200).await;
    (server, client)
}

#[tokio::test]
async fn real_answers_are_charged_at_the_usage_that_llama_cpp_reports() {
    let world = World::start_with(Setup { catalog: false, ..Setup::default() }).await;
    let (_server, llama) = start_llama(&world).await;
    let catalog = r#"
        [[provider]]
        name = "llama"
        kind = "openai"
        base_url = "{llama}/v1"

        [[model]]
        name = "smol"
        provider = "llama"
        max_output_tokens = 256
        price = { input = "0.50", cached_input = "0.05", output = "3.00" }
    "#;
    world.apply(&catalog.replace("{llama}", &llama.url)).await;
    let acme = world.tenant("acme", "").await;

    let answers: Vec<Value> =
        serde_json::from_str(&python(&["real_model.py"], &[("acme", acme)]).await).unwrap();
    for (answer, capital) in answers.iter().zip(["Paris", "Tokyo", "Rome"]) {
        assert!(answer["text"].as_str().unwrap().contains(capital), "{answer}");
    }

    let total = |pointer: &str| {
        answers
            .iter()
            .map(|answer| Decimal::from(answer["usage"].pointer(pointer).unwrap().as_i64().unwrap()))
            .sum()
    };
    let [prompt, cached, output]: [Decimal; 3] =
        ["/prompt_tokens", "/prompt_tokens_details/cached_tokens", "/completion_tokens"].map(total);
    assert_eq!(cached, Decimal::ZERO, "the questions share their opening, but its cache has no salt");
    // The server's own counters did not pass through the gateway.
    let metrics = llama.get("/metrics").await.text;
    let counter = |name: &str| dec(metrics.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim());
    assert_eq!(
        (prompt - cached, output),
        (counter("llamacpp:prompt_tokens_total"), counter("llamacpp:tokens_predicted_total"))
    );

    let spend = world.spend("acme").await;
    let expected =
        ((prompt - cached) * dec("0.50") + cached * dec("0.05") + output * dec("3.00")) / dec("1000000");
    assert_eq!((money(&spend["charged"]), &spend["requests"]), (expected, &json!(3)));
}
