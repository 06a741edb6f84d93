//! A caller of the gateway or the control API, with or without a credential.

use reqwest::header::HeaderMap;
use reqwest::multipart::{Form, Part};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::{Events, PATIENCE, Server};

#[derive(Clone)]
pub struct Client {
    /// With no path.
    pub url: String,
    /// Sent as the bearer token, unless it is empty.
    pub token: String,
    /// The id of the API key, when the harness issued it.
    pub key_id: String,
    headers: Vec<(String, String)>,
    http: reqwest::Client,
}

impl Client {
    pub fn new(url: &str, token: &str) -> Self {
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .redirect(reqwest::redirect::Policy::none());
        let http = http.read_timeout(PATIENCE * 2).build().expect("an HTTP client");
        Self {
            url: url.trim_end_matches("/v1").into(),
            token: token.into(),
            key_id: String::new(),
            headers: Vec::new(),
            http,
        }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: token.into(), ..self.clone() }
    }

    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name.into(), value.into()));
        client
    }

    /// The same credential, sent to another server.
    pub fn via(&self, server: &Server) -> Self {
        Self { url: server.url.clone(), ..self.clone() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        let request = if self.token.is_empty() { request } else { request.bearer_auth(&self.token) };
        self.headers.iter().fold(request, |request, (name, value)| request.header(name, value))
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::of(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::of(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        Reply::of(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        Reply::of(self.request(Method::PATCH, path).json(&body)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::of(self.request(Method::DELETE, path)).await
    }

    pub async fn chat(&self, text: &str) -> Reply {
        self.chat_with(json!({"messages": [{"role": "user", "content": text}]})).await
    }

    /// `fields` are laid over a request to the model `small` with one short message.
    pub async fn chat_with(&self, fields: Value) -> Reply {
        self.post("/v1/chat/completions", chat_body(fields)).await
    }

    pub async fn chat_stream(&self, fields: Value) -> Events {
        self.stream("/v1/chat/completions", chat_body(fields)).await
    }

    /// Posts `body` with `stream` set, and returns once the response begins.
    pub async fn stream(&self, path: &str, mut body: Value) -> Events {
        body["stream"] = true.into();
        Events::new(self.request(Method::POST, path).json(&body).send().await.expect("the response begins"))
    }

    pub async fn upload(&self, name: &str, content: impl AsRef<[u8]>) -> Reply {
        let file = Part::bytes(content.as_ref().to_vec()).file_name(name.to_owned());
        Reply::of(
            self.request(Method::POST, "/v1/files")
                .multipart(Form::new().text("purpose", "user_data").part("file", file)),
        )
        .await
    }
}

fn chat_body(fields: Value) -> Value {
    let mut body = json!({"model": "small", "messages": [{"role": "user", "content": "Hello"}]});
    for (name, value) in fields.as_object().expect("fields are an object") {
        body[name] = value.clone();
    }
    body
}

#[derive(Debug, Default)]
pub struct Reply {
    /// Zero when no whole response arrived; `text` then says why.
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
    pub text: String,
    /// Null when the body is not JSON.
    pub json: Value,
}

impl Reply {
    pub async fn of(request: RequestBuilder) -> Self {
        let read = async {
            let response = request.send().await?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            let bytes = response.bytes().await?.to_vec();
            let (text, json) = (
                String::from_utf8_lossy(&bytes).into_owned(),
                serde_json::from_slice(&bytes).unwrap_or_default(),
            );
            Ok(Self { status, headers, bytes, text, json })
        };
        read.await
            .unwrap_or_else(|error: reqwest::Error| Self { text: format!("{error:?}"), ..Self::default() })
    }

    /// The body of a reply that must be a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "expected success, got {}: {}", self.status, self.text);
        self.json.clone()
    }

    /// The body of a reply that must have this status.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json.clone()
    }

    /// Empty when absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }
}
