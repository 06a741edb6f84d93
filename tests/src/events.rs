//! A streamed answer, as its client sees it. Dropping it closes the connection.

use reqwest::Response;
use reqwest::header::HeaderMap;
use serde_json::Value;

#[derive(Debug)]
pub struct Event {
    pub name: Option<String>,
    pub data: String,
    /// Null when the data is not JSON.
    pub json: Value,
}

pub struct Events {
    pub status: u16,
    pub headers: HeaderMap,
    /// The connection failed before the body's end.
    pub broken: bool,
    response: Response,
    unread: Vec<u8>,
}

impl Events {
    pub(crate) fn new(response: Response) -> Self {
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            broken: false,
            response,
            unread: Vec::new(),
        }
    }

    /// The next event that has data; comments are passed over.
    pub async fn next(&mut self) -> Option<Event> {
        loop {
            let frame = self.frame().await?;
            let field = |name: &str| {
                frame
                    .lines()
                    .find_map(|line| line.strip_prefix(name))
                    .map(|value| value.trim_start().to_owned())
            };
            if let Some(data) = field("data:") {
                return Some(Event {
                    name: field("event:"),
                    json: serde_json::from_str(&data).unwrap_or_default(),
                    data,
                });
            }
        }
    }

    pub async fn rest(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        while let Some(event) = self.next().await {
            events.push(event);
        }
        events
    }

    async fn frame(&mut self) -> Option<String> {
        loop {
            if let Some(end) = self.unread.windows(2).position(|pair| pair == b"\n\n") {
                return Some(String::from_utf8_lossy(self.unread.drain(..end + 2).as_slice()).into_owned());
            }
            let chunk = self.response.chunk().await;
            self.broken |= chunk.is_err();
            self.unread.extend_from_slice(&chunk.ok()??);
        }
    }
}
