//! Reads the `OTEL_*` variables. As their specification has it, one that is wrong is warned of and passed over: tracing
//! must never stop a service.

use std::{env, fmt::Display};

#[derive(Default)]
pub struct Variables {
    /// To log, once there is a log.
    pub complaints: Vec<String>,
}

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    Some(env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The name of `OTEL_EXPORTER_OTLP_TRACES_<suffix>` if that is set, and else of the one for all signals.
pub fn exporter_variable(suffix: &str) -> String {
    let for_traces = format!("OTEL_EXPORTER_OTLP_TRACES_{suffix}");
    if variable(&for_traces).is_some() { for_traces } else { format!("OTEL_EXPORTER_OTLP_{suffix}") }
}

impl Variables {
    /// `wanted` says what `parse` takes.
    pub fn parse<T>(
        &mut self,
        name: &str,
        wanted: impl Display,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let value = variable(name)?;
        let parsed = parse(&value);
        if parsed.is_none() {
            self.complaints.push(format!("{name}: {value:?} is not {wanted}, and is ignored"));
        }
        parsed
    }

    /// The first of `known` is the default. Of a list, the first that is known counts.
    pub fn choice(&mut self, name: &str, known: &[&'static str]) -> &'static str {
        let find = |word: &str| known.iter().copied().find(|it| it.eq_ignore_ascii_case(word.trim()));
        let wanted = format!("one of {}", known.join(", "));
        self.parse(name, wanted, |list| list.split(',').find_map(find)).unwrap_or(known[0])
    }
}
