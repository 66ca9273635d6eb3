//! A whole game as one file, a gzipped tar, so that no deployment can leave a part of it out.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use tar::{Archive, Builder, Header};

use crate::{
    Files,
    folder::{MAX_ENTRIES, check_size, listed_name},
};

/// Unpacked. It is more than the most scripts and heights that a game can have.
const MAX_MIB: u64 = 2048;

/// The same files always give the same bytes.
pub fn pack(files: &Files) -> io::Result<Vec<u8>> {
    let mut archive = Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    for (path, bytes) in files {
        let mut header = Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, path, &bytes[..])?;
    }
    archive.into_inner()?.finish()
}

pub(crate) fn unpack(file: &Path) -> io::Result<Files> {
    let (mut archive, mut files) =
        (Archive::new(GzDecoder::new(File::open(file)?).take(MAX_MIB << 20)), Files::new());
    for (number, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        if number == MAX_ENTRIES {
            return Err(io::Error::other(format!("it holds over {MAX_ENTRIES} files")));
        }
        if entry.header().entry_type().is_file() {
            let path = listed_name(&entry.path()?.to_string_lossy());
            check_size(&path, entry.size())?;
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            files.insert(path, bytes.into());
        }
    }
    // gzip's checksum comes last, and is what tells that nothing is missing.
    let mut rest = archive.into_inner();
    io::copy(&mut rest, &mut io::sink())?;
    match rest.limit() {
        0 => Err(io::Error::other(format!("it holds over {MAX_MIB} MiB"))),
        _ => Ok(files),
    }
}
