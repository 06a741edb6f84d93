//! What the console will send a token to.

use bulkhead_api::is_loopback;
use url::Url;

use crate::problem::{Problem, Result};

/// A control plane's origin, such as `https://bulkhead.example.com`, from what a person typed.
pub fn origin(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let full = if typed.contains("://") { typed.to_owned() } else { format!("https://{typed}") };
    let url =
        Url::parse(&full).map_err(|error| Problem::invalid(format!("That is not an address: {error}.")))?;
    let origin = url.origin().ascii_serialization();
    if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(&url)) {
        Err(Problem::invalid("Use an https:// address. Plain HTTP is allowed only to this computer."))
    } else if url.as_str() != format!("{origin}/") {
        Err(Problem::invalid(format!("Give only the host and port, as in {origin}.")))
    } else {
        Ok(origin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_only() {
        for (typed, expected) in [
            (" bulkhead.example.com ", "https://bulkhead.example.com"),
            ("http://localhost:8080/", "http://localhost:8080"),
            ("http://[::1]:1", "http://[::1]:1"),
        ] {
            assert_eq!(origin(typed).unwrap(), expected);
        }
        for typed in
            ["http://example.com", "http://localhost.example.com", "ftp://localhost", "https://a:b@c", ""]
        {
            assert!(origin(typed).is_err(), "{typed}");
        }
    }
}
