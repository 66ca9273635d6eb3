//! The page and the JavaScript SDK's core, as they are written. Internal: no stable API.

use std::borrow::Cow;

use rust_embed::Embed;

#[derive(Embed)]
#[folder = "page"]
struct Page;

#[derive(Embed)]
#[folder = "sdk/src"]
struct Sdk;

pub struct File {
    pub bytes: Cow<'static, [u8]>,
    pub media_type: &'static str,
    pub hash: [u8; 32],
}

/// Paths are those of this folder, so that imports work alike here and when served.
pub fn file(path: &str) -> Option<File> {
    let media_type = match path.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    };
    let file =
        path.strip_prefix("page/").map_or_else(|| Sdk::get(path.strip_prefix("sdk/src/")?), Page::get)?;
    Some(File { hash: file.metadata.sha256_hash(), bytes: file.data, media_type })
}
