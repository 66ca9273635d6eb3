//! Keeps a border strip within one message. Without it, neighbours would have no ghosts at all.

use bytes::Bytes;
use marchland_cluster_proto::Dossiers;
use prost::Message;

/// It leaves room in a message for about 10,000 figures.
const MAX_DOSSIER_BYTES: usize = 600_000;
/// What a dossier takes in a list, apart from its own bytes.
const FRAMING_BYTES: usize = 4;

/// Leaves out the largest until the rest fit. Returns how many that is.
pub fn trim_dossiers(encoded: &mut Bytes) -> usize {
    if encoded.len() <= MAX_DOSSIER_BYTES {
        return 0;
    }
    let (mut all, mut bytes) = (Dossiers::decode(encoded.clone()).unwrap_or_default(), 0);
    all.dossiers.sort_by_cached_key(Message::encoded_len);
    let fitting = all.dossiers.iter().take_while(|dossier| {
        bytes += dossier.encoded_len() + FRAMING_BYTES;
        bytes <= MAX_DOSSIER_BYTES
    });
    let left_out = all.dossiers.drain(fitting.count()..).count();
    *encoded = all.encode_to_vec().into();
    left_out
}
