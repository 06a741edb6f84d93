//! One console window, used as a person would: by the words on the screen. Every step waits for its target.

use std::fs;
use std::net::TcpListener;
use std::process::Command;
use std::time::Instant;

use bulkhead_sandbox::Child;
use bulkhead_tests::*;
use fantoccini::elements::Element;
use fantoccini::{ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use tokio::time::{sleep, timeout};

/// Ctrl+A, Backspace. WebDriver's own `clear` goes unnoticed by React.
const ERASE: &str = "\u{e009}a\u{e000}\u{e003}";
pub const ESCAPE: &str = "\u{e00c}";

/// Finds the first match of a selector whose label or text fits, in the topmost dialog if there is one.
const FIND: &str = r#"
    const [selector, words] = arguments;
    const layer = [...document.querySelectorAll(".sheet, .modal")].at(-1) ?? document;
    const found = [...layer.querySelectorAll(selector), ...document.querySelectorAll(`.options :is(${selector})`)]
        .filter((one) => one.offsetParent && !one.disabled && one.getAttribute("aria-disabled") !== "true");
    const names = (one) => [one.getAttribute("aria-label"), one.labels?.[0]?.textContent, one.textContent];
    const match = found.find((one) => names(one).some((name) => name?.trim() === words))
        ?? found.find((one) => names(one).some((name) => name?.includes(words)));
    document.querySelector("[data-test-target]")?.removeAttribute("data-test-target");
    match?.setAttribute("data-test-target", "");
    match?.scrollIntoView({ block: "nearest" });
    return Boolean(match) && !document.getAnimations().some((motion) => motion.animationName === "slide-in");
"#;

pub struct Window {
    client: fantoccini::Client,
    _driver: Child,
}

impl Window {
    pub async fn open(mut driver: Command, arguments: &[&str]) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        driver.arg(format!("--port={}", address.port()));
        let driver = Child::spawn(driver).expect("WebKitWebDriver runs; `make test` installs it");
        eventually("WebKitWebDriver", async || tokio::net::TcpStream::connect(address).await.is_ok()).await;
        let options = json!({"binary": binary("bulkhead-console"), "args": arguments});
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities([("webkitgtk:browserOptions".to_owned(), options)].into_iter().collect());
        let client = timeout(PATIENCE, builder.connect(&format!("http://{address}"))).await;
        Self {
            client: client.expect("the console opens in time").expect("the console opens"),
            _driver: driver,
        }
    }

    /// The driver ends the console some time after it answers, so it has to outlive this call.
    pub async fn close(&self) {
        self.client.clone().close().await.unwrap();
    }

    pub async fn click(&self, words: &str) {
        self.act("button, a, label", words, async |target| target.click().await.is_ok()).await;
    }

    pub async fn open_row(&self, words: &str) {
        self.act("tbody tr", words, async |row| row.send_keys("\u{e007}").await.is_ok()).await;
    }

    pub async fn click_in_row(&self, row: &str, button: &str) {
        let path = format!(".//button[. = '{button}']");
        self.act("tbody tr", row, async |row| match row.find(Locator::XPath(&path)).await {
            Ok(button) => button.click().await.is_ok(),
            Err(_) => false,
        })
        .await;
    }

    pub async fn fill(&self, label: &str, text: &str) {
        self.act("input, textarea", label, async |field| {
            // Within one call, Ctrl would stay down for the text too.
            field.send_keys(ERASE).await.is_ok()
                && field.send_keys(text).await.is_ok()
                && field.prop("value").await.is_ok_and(|value| value.as_deref() == Some(text))
        })
        .await;
    }

    pub async fn choose(&self, label: &str, option: &str) {
        self.act("select", label, async |select| select.select_by_label(option).await.is_ok()).await;
    }

    pub async fn pick_tenant(&self, name: &str) {
        self.fill("Tenant", name).await;
        self.pick(name).await;
    }

    /// From an open menu or list.
    pub async fn pick(&self, words: &str) {
        self.act(".option[role]", words, async |option| option.click().await.is_ok()).await;
    }

    pub async fn press(&self, keys: &str) {
        self.client.active_element().await.unwrap().send_keys(keys).await.unwrap();
    }

    pub async fn hover(&self, selector: &str) {
        use fantoccini::actions::{InputSource, MouseActions, PointerAction};
        self.act(selector, "", async |element| {
            let step = PointerAction::MoveToElement { element, duration: None, x: 0.0, y: 0.0 };
            self.client.perform_actions(MouseActions::new("mouse".into()).then(step)).await.is_ok()
        })
        .await;
    }

    pub async fn see(&self, words: &str) {
        self.until(&format!("see {words:?}"), async || self.text().await.contains(words)).await;
    }

    pub async fn see_no(&self, words: &str) {
        self.until(&format!("stop seeing {words:?}"), async || !self.text().await.contains(words)).await;
    }

    /// Waits for the texts of all that `selector` matches to satisfy `check`, and returns them.
    pub async fn texts(&self, selector: &str, check: impl Fn(&[String]) -> bool) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)";
        let mut texts = Vec::new();
        self.until(&format!("find the right {selector:?}"), async || {
            texts = serde_json::from_value(self.run(script, json!([selector])).await).unwrap();
            check(&texts)
        })
        .await;
        texts
    }

    pub async fn text(&self) -> String {
        self.run("return document.body?.textContent", json!([])).await.as_str().unwrap_or_default().to_owned()
    }

    /// Runs the body of a function in the page, and awaits what it returns.
    pub async fn run(&self, script: &str, arguments: Value) -> Value {
        let call = self.client.execute(script, serde_json::from_value(arguments).unwrap());
        timeout(PATIENCE, call).await.expect("the page answers").unwrap()
    }

    pub async fn resize(&self, width: u32, height: u32) {
        self.client.set_window_size(width, height).await.unwrap();
        self.until("resize", async || self.run("return innerWidth", json!([])).await == width).await;
    }

    /// Checks that the screen has loaded and fits its window, then saves it in both themes to `target/screenshots`.
    /// With `BULKHEAD_UPDATE_IMAGES` set, it also replaces the image of that name in `docs/images`.
    pub async fn capture(&self, name: &str) {
        let settled = r#"return !document.querySelector("[aria-busy=true], .chart-drawing:empty")
            && [...document.querySelectorAll(".page, .sheet-body")].every((box) => box.scrollWidth <= box.clientWidth)"#;
        self.until("load and fit", async || self.run(settled, json!([])).await == true).await;
        assert!(!self.text().await.contains("could not be loaded"), "{name}: {}", self.text().await);
        for (theme, file) in [("dark", format!("{name}-dark.png")), ("light", format!("{name}.png"))] {
            let repaint = "document.documentElement.dataset.theme = arguments[0];
                return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))";
            self.run(repaint, json!([theme])).await;
            let image = self.save(&file).await;
            let published = repository().join("docs/images").join(&file);
            if published.exists() && std::env::var_os("BULKHEAD_UPDATE_IMAGES").is_some() {
                fs::write(published, image).unwrap();
            }
        }
    }

    async fn save(&self, file: &str) -> Vec<u8> {
        let dir = target_dir().with_file_name("screenshots");
        let image = timeout(PATIENCE, self.client.screenshot()).await.expect("a screenshot in time").unwrap();
        fs::create_dir_all(&dir).unwrap();
        fs::write(dir.join(file), &image).unwrap();
        image
    }

    /// Tries again if the page redraws between finding the target and acting on it.
    async fn act(&self, selector: &str, words: &str, action: impl AsyncFn(Element) -> bool) {
        self.until(&format!("use {words:?} among {selector:?}"), async || {
            self.run(FIND, json!([selector, words])).await == true
                && match self.client.find(Locator::Css("[data-test-target]")).await {
                    Ok(target) => action(target).await,
                    Err(_) => false,
                }
        })
        .await;
    }

    async fn until(&self, what: &str, mut check: impl AsyncFnMut() -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !check().await {
            if Instant::now() > deadline {
                let file = format!(
                    "failed-{}.png",
                    std::thread::current().name().unwrap_or("test").replace("::", "-")
                );
                self.save(&file).await;
                panic!("gave up waiting to {what}; see target/screenshots/{file}\n{}", self.text().await);
            }
            sleep(Duration::from_millis(100)).await;
        }
    }
}
