use std::{fmt, str::FromStr};

use axum::http::{Uri, uri::Authority};

/// Where clients reach this gateway, and no other.
#[derive(Clone, Debug)]
pub struct PublicUrl(Uri);

impl PublicUrl {
    /// What comes before its `/ws`. The gateway serves everything there too, so a proxy need rewrite no path.
    pub(crate) fn prefix(&self) -> Option<&str> {
        self.0.path().strip_suffix("/ws").filter(|prefix| !prefix.is_empty())
    }
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |path: &str| {
            !path.contains("//") && path.chars().all(|it| it.is_ascii_alphanumeric() || "/-_.~".contains(it))
        };
        let is_usable = |it: &Authority| {
            !it.host().is_empty()
                && !it.as_str().contains('@')
                && (it.as_str() == it.host() || it.port().is_some())
        };
        let url = text.trim().parse().ok().filter(|url: &Uri| {
            matches!(url.scheme_str(), Some("ws" | "wss"))
                && url.authority().is_some_and(is_usable)
                && url.path().ends_with("/ws")
                && is_plain(url.path())
        });
        url.map(Self).ok_or(
            "it begins with ws:// or wss:// and its path ends in /ws, like wss://gateway-2.example.com/ws or \
             wss://play.example.com/gateways/2/ws",
        )
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
