//! Named tokens, and the log.

use anyhow::Result;
use marchland_admin::{
    Method, Role,
    routes::tokens::{Issued, Log, NewToken, Tokens},
};

use super::{Operator, table::table};

impl Operator {
    pub fn tokens(&self) -> Result<()> {
        let describe = |Tokens { tokens }: &Tokens| {
            table(
                ["NAME", "ROLE", "SINCE"],
                tokens.iter().map(|it| [&it.name, &it.role, &it.since].map(String::clone)),
            )
        };
        self.show(self.get(&["tokens"]), describe).map(drop)
    }

    pub fn add_token(&self, name: String, role: Role) -> Result<()> {
        self.show(self.post(&["tokens"], &NewToken { name, role }), |Issued { token }| format!("{token}\n"))?;
        eprintln!("Keep it: it cannot be shown again.");
        Ok(())
    }

    /// Oldest first, as a log is read.
    pub fn log(&self, limit: u32, before: Option<u64>) -> Result<()> {
        let query = [("limit", Some(limit.to_string())), ("before", before.map(|it| it.to_string()))];
        let describe = |log: &Log| {
            let rows = log.entries.iter().rev().map(|it| {
                let status = it.status.map_or("?".into(), |status| status.to_string());
                [
                    it.at.clone(),
                    it.token.clone(),
                    status,
                    format!("{} {}", it.method, it.path),
                    it.body.clone(),
                ]
            });
            table(["TIME", "TOKEN", "STATUS", "REQUEST", "BODY"], rows)
        };
        if let Some(mark) = self
            .show(self.client.call(Method::GET, &["log"], &query), describe)?
            .before
            .filter(|_| !self.wants_json)
        {
            eprintln!("For older entries, add --before {mark}");
        }
        Ok(())
    }
}
