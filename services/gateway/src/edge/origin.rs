//! Which sites' pages may connect.

use std::{net::IpAddr, str::FromStr};

use axum::http::{HeaderMap, header, uri::Authority};

#[derive(Clone, Debug)]
pub struct OriginPattern(Pattern);

#[derive(Clone, Debug)]
enum Pattern {
    Any,
    Exact(String),
    /// `scheme://`, and `.domain`.
    AnySubdomain(String, String),
    AnyPort(String),
}

impl FromStr for OriginPattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ADVICE: &str = "an origin has a scheme and no path, is in ASCII, and looks like https://play.example.com, \
            https://*.example.com, http://localhost:* or *";
        let origin = canonical(text.trim());
        let (scheme, authority) = match origin.as_str() {
            "*" => return Ok(Self(Pattern::Any)),
            // What browsers send for a file, or a sandboxed frame.
            "null" | "file://" => return Ok(Self(Pattern::Exact(origin))),
            origin => origin.split_once("://").ok_or(ADVICE)?,
        };
        let (pattern, literal) = match (authority.strip_prefix("*."), authority.strip_suffix(":*")) {
            (Some(domain), _) => {
                (Pattern::AnySubdomain(format!("{scheme}://"), format!(".{domain}")), domain)
            }
            (_, Some(host)) => (Pattern::AnyPort(format!("{scheme}://{host}")), host),
            _ => (Pattern::Exact(origin.clone()), authority),
        };
        let is_plain = |text: &str| {
            !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_.:[]+".contains(it))
        };
        (is_plain(scheme) && is_plain(literal)).then_some(Self(pattern)).ok_or(ADVICE)
    }
}

impl OriginPattern {
    fn matches(&self, origin: &str) -> bool {
        match &self.0 {
            Pattern::Any => true,
            Pattern::Exact(exact) => origin == exact,
            Pattern::AnySubdomain(scheme, domain) => origin.starts_with(scheme) && origin.ends_with(domain),
            Pattern::AnyPort(site) => origin.strip_prefix(site).is_some_and(|rest| {
                rest.is_empty() || rest.strip_prefix(':').is_some_and(|port| port.parse::<u16>().is_ok())
            }),
        }
    }
}

/// A request with no origin, or with a WebSocket's own as some native libraries send, is from no browser. One from the
/// gateway's own page needs no permission.
///
/// Any site can make its name resolve to loopback, and its page then looks like the gateway's. So a request that
/// `is_local` must name this machine as only this machine can.
pub fn is_allowed(headers: &HeaderMap, patterns: &[OriginPattern], is_local: bool) -> bool {
    let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let Some(origin) = text(header::ORIGIN).map(|origin| canonical(&origin)) else { return true };
    // A page cannot add this header to a WebSocket's request, so it has come through a proxy.
    let is_local = is_local && !headers.contains_key("x-forwarded-for");
    let is_own = |host: &str| {
        ["http", "https"].iter().any(|scheme| canonical(&format!("{scheme}://{host}")) == origin)
            && (!is_local || needs_no_dns(host))
    };
    ["ws://", "wss://"].iter().any(|scheme| origin.starts_with(scheme))
        || text(header::HOST).is_some_and(|host| is_own(&host))
        || patterns.iter().any(|it| it.matches(&origin))
}

fn needs_no_dns(host: &str) -> bool {
    host.to_ascii_lowercase().parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name == "localhost" || name.ends_with(".localhost") || name.parse::<IpAddr>().is_ok()
    })
}

/// As a browser would send it.
fn canonical(origin: &str) -> String {
    let origin = origin.to_ascii_lowercase();
    let bare = origin.strip_suffix('/').filter(|bare| !bare.ends_with('/')).unwrap_or(&origin);
    let usual_port = if bare.starts_with("https:") { ":443" } else { ":80" };
    bare.strip_suffix(usual_port).unwrap_or(bare).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(pattern: &str, origin: &str) -> bool {
        let headers = [(header::HOST, "game.example.org:443"), (header::ORIGIN, origin)];
        is_allowed(
            &headers.map(|(name, it)| (name, it.parse().unwrap())).into_iter().collect(),
            &[pattern.parse().unwrap()],
            false,
        )
    }

    #[test]
    fn a_pattern_allows_what_it_says_and_no_lookalike() {
        for (pattern, allowed, refused) in [
            ("HTTPS://Example.com:443/", "https://example.com", "http://example.com"),
            ("https://example.com", "https://game.example.org", "https://example.com.evil.test"),
            ("https://*.example.com", "https://a.b.example.com", "https://evilexample.com"),
            ("http://localhost:*", "http://localhost:5173", "http://localhost.evil.test"),
            ("http://localhost:*", "http://localhost", "null"),
            ("null", "null", "https://game.example.org:8443"),
        ] {
            assert!(allows(pattern, allowed) && !allows(pattern, refused), "{pattern}");
        }
        assert!(allows("*", "https://evil.test"));
    }

    #[test]
    fn what_could_never_match_is_refused() {
        for pattern in [
            "example.com",
            "https://example.com/play",
            "https://*example.com",
            "https://*.a:*",
            "https://bü.de",
            "",
        ] {
            assert!(pattern.parse::<OriginPattern>().is_err(), "{pattern}");
        }
    }
}
