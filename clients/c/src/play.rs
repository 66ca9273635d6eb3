//! A client from its first welcome on.

use std::{
    collections::BTreeMap,
    mem::replace,
    sync::Arc,
    time::{Duration, Instant},
};

use marchland_client_core::{ClientError, Geometry, Scene};
use marchland_protocol::{MovementRules, Rules, ServerMessage, Welcome};

use crate::{
    MlFrame,
    changes::Handles,
    frame::Arrays,
    messages::{Changes, Status},
};

const FETCH_PAUSE: Duration = Duration::from_secs(1);

pub struct Play {
    pub scene: Scene,
    pub handles: Handles,
    arrays: Arrays,
    correction: f32,
    /// As the caller was last told.
    movement: Option<MovementRules>,
    /// By model.
    fetches: BTreeMap<u64, Fetch>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fetch {
    Running { id: u32 },
    Failed { retry_at: Instant },
}

impl Play {
    pub fn new(now: Instant, welcome: Welcome) -> Result<Self, ClientError> {
        let (handles, arrays, correction, movement, fetches) = Default::default();
        Ok(Self { scene: Scene::new(now, welcome)?, handles, arrays, correction, movement, fetches })
    }

    pub fn receive(&mut self, now: Instant, message: ServerMessage) -> Result<Changes, ClientError> {
        let inventory = message.update.as_ref().and_then(|update| update.inventory.clone());
        let changes = self.scene.receive(now, message)?;
        Ok(Changes { inventory, ..self.describe(changes) })
    }

    pub fn receive_trailing(&mut self, now: Instant, message: ServerMessage) -> Result<Changes, ClientError> {
        self.scene.receive_trailing(now, message).map(|changes| self.describe(changes))
    }

    fn describe(&mut self, changes: marchland_client_core::Changes) -> Changes {
        let scene = &mut self.scene;
        if changes.tick.is_some() {
            self.correction = changes.correction;
            if scene.own().harvest_progress.is_some() {
                scene.keep_harvesting();
            }
        }
        let &Welcome { view_distance, movement, .. } = scene.welcome();
        let rules = || Rules { view_distance, movement, catalogue: Some(scene.catalogue().clone()) };
        let movement = scene.own().movement.or(movement);
        Changes {
            rules: changes.rules_changed.then(rules),
            zone: changes.zone_changed.then(|| scene.zone().clone()),
            sheet: changes.sheet_changed.then(|| scene.sheet().clone()),
            movement: movement.filter(|_| replace(&mut self.movement, movement) != movement),
            notices: changes.notices,
            chat: changes.chat,
            script_events: changes.script_events,
            inspection: changes.inspection,
            ..self.handles.describe(changes.view, scene.replica())
        }
    }

    /// While it has a connection.
    pub fn status(&self) -> Status {
        match (self.scene.is_catching_up(), self.scene.is_ready()) {
            (true, _) => Status::Resuming,
            (false, true) => Status::Ready,
            (false, false) => Status::Loading,
        }
    }

    pub fn frame(&mut self, now: Instant) -> MlFrame {
        self.arrays.frame(now, &self.scene, &self.handles, self.correction)
    }

    /// Returns a model to fetch under this id, if one is due.
    pub fn begin_fetch(&mut self, now: Instant, id: u32) -> Option<u64> {
        self.fetches.retain(|_, fetch| !matches!(*fetch, Fetch::Failed { retry_at } if retry_at <= now));
        let model = self.scene.missing_geometry().find(|model| !self.fetches.contains_key(model))?;
        self.fetches.insert(model, Fetch::Running { id });
        Some(model)
    }

    pub fn end_fetch(&mut self, now: Instant, id: u32, geometry: Option<Arc<Geometry>>) {
        let fetch = self.fetches.values_mut().find(|fetch| **fetch == Fetch::Running { id });
        // If it has brought the right model, that is missing no more.
        fetch.into_iter().for_each(|fetch| *fetch = Fetch::Failed { retry_at: now + FETCH_PAUSE });
        geometry.into_iter().for_each(|geometry| self.scene.add_geometry(geometry));
    }
}
