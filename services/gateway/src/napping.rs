//! Reads inputs in batches. Waking a thread for each costs several times what reading it does.

use std::{cell::Cell, thread, time::Duration};

/// With fewer connections, a nap would seldom gather more than one input.
const CROWD: usize = 100;
/// Inputs may leave for their regions this much of a tick late, which their lead on it covers.
const NAPS_PER_TICK: u32 = 20;

thread_local! {
    static NAP: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub(crate) fn note_input(connections: usize, tick_rate: u32) {
    if connections >= CROWD {
        NAP.set(Duration::from_secs(1) / (tick_rate * NAPS_PER_TICK));
    }
}

/// For a runtime's `on_thread_park`. A thread that has just read inputs sleeps a moment before it listens again.
pub fn nap_after_inputs() {
    thread::sleep(NAP.take());
}
