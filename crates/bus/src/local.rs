use std::{
    collections::HashMap,
    sync::{Arc, RwLock},
};

use bytes::Bytes;

use crate::{Bus, Listener, Subscription, fits};

/// The bus within one process. Clones are the same bus.
#[derive(Clone, Default)]
pub struct LocalBus {
    subjects: Arc<RwLock<HashMap<String, Vec<Listener>>>>,
}

impl Bus for LocalBus {
    fn publish(&self, subject: &str, payload: Bytes) {
        if fits(subject, &payload) {
            for listener in self.subjects.read().unwrap().get(subject).into_iter().flatten() {
                listener(payload.clone());
            }
        }
    }

    fn subscribe(&self, subject: &str, listener: Listener) -> Subscription {
        let (subjects, subject) = (Arc::clone(&self.subjects), subject.to_owned());
        subjects.write().unwrap().entry(subject.clone()).or_default().push(Arc::clone(&listener));
        Subscription::new(move || {
            let mut subjects = subjects.write().unwrap();
            let listeners = subjects.entry(subject.clone()).or_default();
            if let Some(index) = listeners.iter().position(|other| Arc::ptr_eq(other, &listener)) {
                listeners.remove(index);
            }
            if listeners.is_empty() {
                subjects.remove(&subject);
            }
        })
    }

    fn status(&self) -> Result<(), String> {
        Ok(())
    }
}
