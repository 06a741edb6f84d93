//! A real OpenID provider on loopback, and a browser's steps to sign in there.

use std::collections::BTreeMap;
use std::process::Stdio;

use bulkhead_tests::*;
use reqwest::Url;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::desk::text;

pub const AUDIENCE: &str = "urn:bulkhead";
/// RFC 7636's example pair.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const STEPS_MAX: usize = 10;

pub struct Issuer {
    browser: Client,
    _process: Child,
}

impl Issuer {
    pub async fn start() -> Self {
        let mut node = Command::new("node");
        node.args(peer("oidc").await).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = node.kill_on_drop(true).spawn().expect("node starts");
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        loop {
            let line = lines.next_line().await.unwrap().expect("the issuer starts");
            if let Some(url) = line.strip_prefix("listening on ") {
                let browser = Client::new(url, "");
                // It logs as it serves, and would die of a closed pipe.
                tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
                return Self { browser, _process: process };
            }
        }
    }

    /// What a tenant registers, taken from the discovery document.
    pub async fn settings(&self) -> Value {
        let found = self.browser.get("/.well-known/openid-configuration").await.ok();
        json!({"issuer": found["issuer"], "audience": AUDIENCE, "jwks_url": found["jwks_uri"]})
    }

    pub async fn token(&self, subject: &str) -> String {
        self.token_for(subject, "rsa", AUDIENCE).await
    }

    /// The authorisation code flow with PKCE. The clients are those of `tests/oidc/issuer.js`.
    pub async fn token_for(&self, subject: &str, client: &str, audience: &str) -> String {
        let root = &self.browser.url;
        let request = format!("client_id={client}&redirect_uri={root}/done&resource={audience}");
        let mut path = format!(
            "/auth?{request}&response_type=code&scope=openid+models&code_challenge={CHALLENGE}&code_challenge_method=S256"
        );
        let mut forms = [format!("prompt=login&login={subject}"), "prompt=consent".to_owned()].into_iter();
        let mut cookies = BTreeMap::<String, String>::new();
        for _ in 0..STEPS_MAX {
            let browser =
                self.browser.with_header("cookie", &Vec::from_iter(cookies.values().cloned()).join("; "));
            let reply = if path.starts_with("/interaction") {
                submit(&browser, &path, forms.next().expect("only a login and a consent")).await
            } else {
                browser.get(&path).await
            };
            reply.expect(303);
            for cookie in reply.headers.get_all("set-cookie") {
                let pair = cookie.to_str().unwrap().split(';').next().unwrap();
                cookies.insert(pair.split_once('=').unwrap().0.to_owned(), pair.to_owned());
            }
            path = reply.header("location").trim_start_matches(root).to_owned();
            let next = Url::parse(&format!("{root}{path}")).unwrap();
            if let Some((_, code)) = next.query_pairs().find(|(name, _)| name == "code") {
                let form =
                    format!("{request}&grant_type=authorization_code&code={code}&code_verifier={VERIFIER}");
                return text(&submit(&self.browser, "/token", form).await.ok()["access_token"]);
            }
        }
        panic!("signing in ended at {path}");
    }
}

async fn submit(browser: &Client, path: &str, form: String) -> Reply {
    let request =
        browser.request(Method::POST, path).header("content-type", "application/x-www-form-urlencoded");
    Reply::of(request.body(form)).await
}
