//! Builds a phase: systems in a row, each of which is a lap of the tick.

use std::any::type_name;

use bevy_ecs::{
    prelude::*,
    schedule::{LogLevel, ScheduleBuildSettings, ScheduleConfigs, ScheduleLabel, SingleThreadedExecutor},
    system::{Adapt, IntoAdapterSystem, RunSystemError, ScheduleSystem, SystemIn},
};
use marchland_clock::Stopwatch;

#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Input,
    PreUpdate,
    Update,
    PostUpdate,
    Sync,
}

impl Phase {
    pub const ALL: [Self; 5] = [Self::Input, Self::PreUpdate, Self::Update, Self::PostUpdate, Self::Sync];

    /// In traces and metrics.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::PreUpdate => "pre_update",
            Self::Update => "update",
            Self::PostUpdate => "post_update",
            Self::Sync => "sync",
        }
    }

    pub(crate) fn timed_by(self, stopwatch: &Stopwatch) -> Systems {
        Systems { phase: self, stopwatch: stopwatch.clone(), row: Vec::new() }
    }
}

pub struct Systems {
    phase: Phase,
    stopwatch: Stopwatch,
    row: Vec<ScheduleConfigs<ScheduleSystem>>,
}

impl Systems {
    pub fn then<S: IntoSystem<(), (), M>, M>(mut self, system: S) -> Self {
        let lap =
            EndsLap { stopwatch: self.stopwatch.clone(), phase: self.phase.name(), step: name_of::<S>() };
        self.row.push(IntoSystem::into_system(IntoAdapterSystem::new(lap, system)).into_configs());
        self
    }

    /// Puts a condition on the last system.
    pub fn only_if<M>(mut self, condition: impl SystemCondition<M>) -> Self {
        let last = self.row.pop().map(|system| system.run_if(condition));
        self.row.extend(last);
        self
    }

    pub fn schedule(self) -> Schedule {
        let row = self.row.into_iter().reduce(|earlier, next| (earlier, next).chain());
        let mut schedule = Schedule::new(self.phase);
        schedule
            // Regions run in parallel with each other; within one, threads would only add wake-ups.
            .set_executor(SingleThreadedExecutor::new())
            .set_build_settings(ScheduleBuildSettings {
                ambiguity_detection: LogLevel::Error,
                ..Default::default()
            })
            .add_systems(row.expect("a phase has systems"));
        schedule
    }
}

/// A function's own name; for a pipe, that of its first function.
fn name_of<S>() -> &'static str {
    let path = type_name::<S>().split(',').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or(path)
}

struct EndsLap {
    stopwatch: Stopwatch,
    phase: &'static str,
    step: &'static str,
}

impl<S: System<In = (), Out = ()>> Adapt<S> for EndsLap {
    type In = ();
    type Out = ();

    fn adapt(
        &mut self,
        (): (),
        run: impl FnOnce(SystemIn<S>) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        run(()).inspect(|()| self.stopwatch.lap(self.phase, self.step))
    }
}
