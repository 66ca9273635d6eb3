//! What the studio's backend has to do with: actions, shared records and posts.

use anyhow::{Result, ensure};
use marchland_admin::{
    ClientError, Method,
    routes::{
        actions::{Acted, Action},
        entities::Records,
        posts::Posts,
    },
};

use super::{
    Operator, fresh_key,
    table::{facts, table},
};

impl Operator {
    /// `target` is the path of a character or a record.
    pub fn send(
        &self,
        target: &[&str],
        name: String,
        data: Option<serde_json::Value>,
        key: Option<String>,
    ) -> Result<()> {
        let action = Action { key: key.map_or_else(fresh_key, Ok)?, name, data: data.unwrap_or_default() };
        let describe = |it: &Acted| {
            let reply = Some(it.reply.to_string()).filter(|_| !it.reply.is_null());
            facts([
                ("key", Some(it.key.clone())),
                ("outcome", Some(it.outcome.clone())),
                ("reason", Some(it.reason.clone())),
                ("reply", reply),
            ])
        };
        let advise = || eprintln!("It may yet arrive. Ask again with --key {}.", action.key);
        let acted = self.show(self.post(&[target, &["actions"]].concat(), &action), describe).inspect_err(
            |cause| {
                cause.downcast_ref().is_some_and(ClientError::leaves_it_open).then(advise);
            },
        )?;
        (acted.outcome == "pending").then(advise);
        ensure!(acted.outcome == "done", "the action's outcome is `{}`", acted.outcome);
        Ok(())
    }

    pub fn records(&self, kind: &str, limit: u32, after: Option<String>) -> Result<()> {
        let call = self.client.call(
            Method::GET,
            &["records", kind],
            &[("limit", Some(limit.to_string())), ("after", after)],
        );
        let describe =
            |it: &Records| table(["KEY", "ID"], it.records.iter().map(|it| [it.key.clone(), it.id.clone()]));
        if let Some(key) = self.show(call, describe)?.after.filter(|_| !self.wants_json) {
            eprintln!("For more, add --after {key:?}");
        }
        Ok(())
    }

    pub fn posts(&self) -> Result<()> {
        let describe = |Posts { waiting, bytes, max_bytes, delivering, posts }: &Posts| {
            let rows = posts.iter().map(|it| {
                [
                    it.number.to_string(),
                    it.at.clone(),
                    it.topic.clone(),
                    it.failures.to_string(),
                    it.problem.clone().unwrap_or_default(),
                ]
            });
            let (share, courier) =
                (100 * bytes / max_bytes, if *delivering { "" } else { " No process has a --backend-url." });
            format!(
                "Waiting: {waiting}, in {share}% of the room.{courier}\n\n{}",
                table(["NUMBER", "POSTED", "TOPIC", "FAILURES", "PROBLEM"], rows)
            )
        };
        self.show(self.get(&["posts"]), describe).map(drop)
    }
}
