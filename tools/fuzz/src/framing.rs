//! Several parts in one input. A separator outlasts a mutation that a length would not.

const SEPARATOR: &[u8] = b"\n~~~\n";

pub fn join(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    Vec::from_iter(parts.into_iter().map(|part| part.as_ref().to_vec())).join(SEPARATOR)
}

pub fn split(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(input);
    std::iter::from_fn(move || {
        let all = rest?;
        let end = all.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
        rest = end.map(|end| &all[end + SEPARATOR.len()..]);
        Some(&all[..end.unwrap_or(all.len())])
    })
}
