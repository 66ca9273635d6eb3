//! Which gateway to connect to, and when: for the login, and then for each resume.

use std::time::{Duration, Instant};

use marchland_protocol::{ClientMessage, Welcome};
use marchland_space::Random;

use crate::{ClientError, Login, login::resume_message};

/// A gateway sends a message every tick, so after this long without one it is gone. Connecting gets as long.
pub const SILENCE: Duration = Duration::from_secs(4);
/// A little longer than a gateway itself waits for a login.
pub const WELCOME_TIMEOUT: Duration = Duration::from_secs(20);

/// The longest pause before a try at resuming doubles from the first of these to the second. The pause is
/// a random part of that, so that the clients of one gateway do not all come back at once.
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const MAX_BACK_OFF: Duration = Duration::from_secs(3);

/// Connect to [`Self::url`], send [`Self::hello`], and tell it how that went.
#[derive(Clone)]
pub struct Dialler {
    /// The gateway in use is first.
    urls: Vec<String>,
    login: Login,
    /// A login tries each gateway once.
    untried: usize,
    /// From the first welcome on.
    resume_token: Option<String>,
    outage: Option<Outage>,
}

#[derive(Clone)]
struct Outage {
    cause: ClientError,
    since: Instant,
    back_off: Duration,
    jitter: Random,
}

impl Dialler {
    /// Each URL is like `ws://127.0.0.1:7800/ws`.
    pub fn new(urls: Vec<String>, login: Login) -> Result<Self, ClientError> {
        let untried =
            urls.len().checked_sub(1).ok_or_else(|| ClientError::connection("no gateway was given"))?;
        Ok(Self { urls, login, untried, resume_token: None, outage: None })
    }

    pub fn url(&self) -> &str {
        &self.urls[0]
    }

    pub fn hello(&self) -> ClientMessage {
        self.resume_token.clone().map_or_else(|| self.login.message(), resume_message)
    }

    /// Returns what had ended the last connection, if this one resumes the session.
    pub fn welcomed(&mut self, welcome: &Welcome) -> Option<ClientError> {
        self.resume_token = Some(welcome.resume_token.clone());
        self.outage.take().map(|outage| outage.cause)
    }

    /// A connection has ended, or could not be made. Returns how long to wait before the next, or why there is none.
    pub fn failed(&mut self, now: Instant, cause: ClientError) -> Result<Duration, ClientError> {
        self.urls.rotate_left(1);
        let Some(token) = &self.resume_token else {
            self.untried = self.untried.checked_sub(1).filter(|_| cause.is_retryable()).ok_or(cause)?;
            return Ok(Duration::ZERO);
        };
        if !(if self.outage.is_some() { cause.is_retryable() } else { cause.is_resumable() }) {
            return Err(cause);
        }
        // The token is random, and differs from client to client.
        let jitter = Random::named(0, token);
        let outage = self.outage.get_or_insert(Outage {
            cause: cause.clone(),
            since: now,
            back_off: FIRST_BACK_OFF,
            jitter,
        });
        // One gateway's advice says nothing of the next.
        let advised = cause.retry_after().filter(|_| self.urls.len() == 1).unwrap_or_default();
        let pause = advised.saturating_add(outage.back_off.mul_f32(outage.jitter.unit()));
        outage.back_off = MAX_BACK_OFF.min(2 * outage.back_off);
        if pause < self.time_left(now) { Ok(pause) } else { Err(cause) }
    }

    /// Until it gives up resuming. A try must not take longer.
    pub fn time_left(&self, now: Instant) -> Duration {
        self.outage
            .as_ref()
            .map_or(Duration::MAX, |outage| self.login.resume_for.saturating_sub(now - outage.since))
    }
}

/// The URL of a path that a gateway serves beside its WebSocket, such as `assets/NAME`.
pub fn http_url(gateway: &str, path: &str) -> String {
    let socket = gateway.split(['?', '#']).next().unwrap_or_default();
    let folder = socket.rsplit_once('/').map(|(folder, _)| folder).filter(|it| it.contains("://"));
    format!("{}/{path}", folder.unwrap_or(socket).replacen("ws", "http", 1))
}

#[cfg(test)]
mod tests {
    use marchland_protocol::{Error, ErrorCode};

    use super::*;

    fn goodbye(code: ErrorCode) -> ClientError {
        ClientError::Goodbye(Error::new(code, ""))
    }

    #[test]
    fn a_login_tries_each_gateway_once_and_a_resume_goes_round_until_its_time_is_up() {
        let (urls, mut now) = (vec!["a".to_owned(), "b".into()], Instant::now());
        let mut dialler = Dialler::new(urls, Login::guest("").resume_for(Duration::from_secs(30))).unwrap();
        assert!(dialler.clone().failed(now, goodbye(ErrorCode::NameTaken)).is_err());
        assert_eq!((dialler.failed(now, goodbye(ErrorCode::Full)), dialler.url()), (Ok(Duration::ZERO), "b"));
        assert!(dialler.clone().failed(now, goodbye(ErrorCode::Full)).is_err());

        assert_eq!(dialler.welcomed(&Welcome { resume_token: "secret".into(), ..Welcome::default() }), None);
        assert!(dialler.clone().failed(now, goodbye(ErrorCode::Kicked)).is_err());
        let (start, mut tried) = (now, String::new());
        while let Ok(pause) = dialler.failed(now, goodbye(ErrorCode::ShuttingDown)) {
            (now, tried) = (now + pause, tried + dialler.url());
        }
        assert!(tried.starts_with("ababab") && (27..30).contains(&(now - start).as_secs()), "{tried}");
        assert_eq!(dialler.hello().hello.unwrap().resume_token, "secret");
    }

    #[test]
    fn files_are_beside_the_socket() {
        assert_eq!(
            http_url("wss://example.com/play/ws?shard=a/b", "assets/x"),
            "https://example.com/play/assets/x"
        );
        assert_eq!(http_url("ws://localhost:7800", "info"), "http://localhost:7800/info");
    }
}
