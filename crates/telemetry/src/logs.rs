use std::{
    fmt,
    io::{IsTerminal, stderr},
};

use opentelemetry::{Context, trace::TraceContextExt};
use tracing::Event;
use tracing_subscriber::{
    EnvFilter, Layer, Registry,
    filter::{FilterExt, LevelFilter, filter_fn},
    fmt::{FmtContext, FormatEvent, FormatFields, format, format::Writer},
};

use crate::{Error, SPAN_TARGET};

/// Libraries that repeat, at every retry, what the services already report once.
const QUIET_LIBRARIES: &str = "async_nats=off,rustls=off,rustls_platform_verifier=off";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogFormat {
    Text,
    Json,
}

/// Logs to standard error. `filter` is a level, or directives such as `info,marchland_zone=debug`.
pub fn layer(log_format: LogFormat, filter: &str) -> Result<impl Layer<Registry> + use<>, Error> {
    let directives = EnvFilter::try_new(format!("{QUIET_LIBRARIES},{filter},{SPAN_TARGET}=off"))
        .map_err(|cause| Error::Filter(filter.into(), cause.to_string()))?;
    let logs = tracing_subscriber::fmt::layer().with_writer(stderr);
    let logs = match log_format {
        LogFormat::Text => {
            let is_coloured = stderr().is_terminal();
            let text = format().with_ansi(is_coloured).with_target(false);
            logs.with_ansi(is_coloured).event_format(WithTrace(text, log_format)).boxed()
        }
        LogFormat::Json => {
            let json = format().json().flatten_event(true).with_span_list(false);
            logs.json().event_format(WithTrace(json, log_format)).boxed()
        }
    };
    // It logs whole messages, and so tokens. No directive may turn that on.
    let discreet =
        filter_fn(|it| !it.target().contains("tungstenite")).with_max_level_hint(LevelFilter::TRACE);
    Ok(logs.with_filter(directives.and(discreet)))
}

/// Ends each line that is logged inside a sampled span with the ids that find that span.
struct WithTrace<F>(F, LogFormat);

impl<F: FormatEvent<Registry, N>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<Registry, N>
    for WithTrace<F>
{
    fn format_event(
        &self,
        context: &FmtContext<Registry, N>,
        mut writer: Writer,
        event: &Event,
    ) -> fmt::Result {
        let span = Context::map_current(|current| current.span().span_context().clone());
        if !span.is_sampled() {
            return self.0.format_event(context, writer, event);
        }
        let (mut line, trace, span) = (String::new(), span.trace_id(), span.span_id());
        self.0.format_event(context, Writer::new(&mut line), event)?;
        match self.1 {
            LogFormat::Text => writeln!(writer, "{} trace_id={trace} span_id={span}", line.trim_end()),
            LogFormat::Json => {
                let fields = line.trim_end().strip_suffix('}').ok_or(fmt::Error)?;
                writeln!(writer, r#"{fields},"trace_id":"{trace}","span_id":"{span}"}}"#)
            }
        }
    }
}
