//! Gives metrics their help, and serves them from the start. A series that appeared only with its first
//! count would hide that count from `increase()`, and so from alerts.

/// A label, and every value that it can have.
pub type Values<'a> = (&'static str, &'a [&'static str]);

pub fn counter(name: &'static str, help: &'static str) {
    metrics::describe_counter!(name, help);
    metrics::counter!(name).increment(0);
}

pub fn counters(name: &'static str, (label, values): Values, help: &'static str) {
    metrics::describe_counter!(name, help);
    values.iter().for_each(|&value| metrics::counter!(name, label => value).increment(0));
}

pub fn gauge(name: &'static str, help: &'static str) {
    metrics::describe_gauge!(name, help);
    metrics::gauge!(name).increment(0);
}

pub fn gauges(name: &'static str, (label, values): Values, help: &'static str) {
    metrics::describe_gauge!(name, help);
    values.iter().for_each(|&value| metrics::gauge!(name, label => value).increment(0));
}

pub fn histogram(name: &'static str, help: &'static str) {
    metrics::describe_histogram!(name, help);
    let _ = metrics::histogram!(name);
}

pub fn histograms(name: &'static str, (label, values): Values, help: &'static str) {
    metrics::describe_histogram!(name, help);
    values.iter().for_each(|&value| drop(metrics::histogram!(name, label => value)));
}

/// Every service serves this one, and zone nodes add their kinds to it.
pub fn entities(kinds: &[&'static str]) {
    gauges("marchland_entities", ("kind", kinds), "Entities in the loaded regions, without ghosts.");
}
