//! Puts the systems of a tick in one row, and runs them.
//!
//! It is not a Bevy `Schedule`, for three reasons. Each system is timed, under its own name. Plugins that know
//! nothing of each other can be ordered as a group. And a region loads often, so building the row must cost little.

use std::any::{Any, TypeId, type_name};

use bevy_ecs::{
    prelude::*,
    system::{BoxedSystem, RunSystemError, SystemAccess},
};
use marchland_clock::Stopwatch;

/// The physics service answers between `Update` and `PostUpdate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Letters, inputs and commands are applied.
    Input,
    /// The spatial index is built.
    PreUpdate,
    Update,
    /// At its end, entities are handed off and despawned.
    PostUpdate,
    /// Changes are published and saved. A system here shows state, and changes none.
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
}

/// Where in its phase a system runs, unless it says before or after what.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    KernelFirst,
    First,
    #[default]
    Middle,
    Last,
    KernelLast,
}

/// The plugin that has added a system.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub name: &'static str,
    pub id: TypeId,
    /// It belongs to a group whose order has been given.
    pub is_chained: bool,
}

/// A system, and its place in the tick.
pub struct Step {
    pub(crate) name: &'static str,
    id: TypeId,
    origin: Origin,
    phase: Phase,
    pub(crate) tier: Tier,
    after: Vec<TypeId>,
    before: Vec<TypeId>,
    condition: Option<fn(&World) -> bool>,
    system: BoxedSystem,
    access: SystemAccess,
}

impl Step {
    pub(crate) fn new<S: IntoSystem<(), (), M> + 'static, M>(
        world: &mut World,
        (origin, phase, tier): (Origin, Phase, Tier),
        system: S,
    ) -> Self {
        let mut system: BoxedSystem = Box::new(IntoSystem::into_system(system));
        let access = system.initialize(world);
        // Its `Commands` are applied as soon as it returns, and can do anything.
        let access = if system.has_deferred() { SystemAccess::Exclusive } else { access };
        let (name, id, (after, before, condition)) =
            (short_name::<S>(), TypeId::of::<S>(), Default::default());
        Self { name, id, origin, phase, tier, after, before, condition, system, access }
    }

    /// `other` is a system, or a plugin for all its systems in the phase. One that is left out is ignored.
    pub fn after(&mut self, other: impl Any) -> &mut Self {
        self.after.push(other.type_id());
        self
    }

    /// As for [`Self::after`].
    pub fn before(&mut self, other: impl Any) -> &mut Self {
        self.before.push(other.type_id());
        self
    }

    /// Before other plugins' systems in the phase.
    pub fn first(&mut self) -> &mut Self {
        self.tier = Tier::First;
        self
    }

    /// After other plugins' systems in the phase.
    pub fn last(&mut self) -> &mut Self {
        self.tier = Tier::Last;
        self
    }

    pub fn run_if(&mut self, condition: fn(&World) -> bool) -> &mut Self {
        self.condition = Some(condition);
        self
    }

    pub(crate) fn run(&mut self, world: &mut World, stopwatch: &Stopwatch) {
        if self.condition.is_none_or(|holds| holds(world)) {
            run_system(&mut self.system, world, self.name);
            stopwatch.lap(self.phase.name(), self.name);
        }
    }

    pub(crate) fn phase(&self) -> Phase {
        self.phase
    }

    fn is_among(&self, labels: &[TypeId]) -> bool {
        labels.contains(&self.id) || labels.contains(&self.origin.id)
    }

    fn title(&self) -> String {
        format!("`{}` of {}", self.name, self.origin.name)
    }
}

/// A function's or a type's own name, without its path and parameters.
pub(crate) fn short_name<T: ?Sized>() -> &'static str {
    let path = type_name::<T>().split('<').next().unwrap_or_default().trim_end_matches("::{{closure}}");
    path.rsplit("::").next().unwrap_or(path)
}

fn run_system(system: &mut BoxedSystem, world: &mut World, name: &str) {
    if let Err(RunSystemError::Failed(cause)) = system.run((), world) {
        panic!("the system `{name}` has failed: {cause}");
    }
}

/// The steps are in the order in which they were added. That holds within a plugin, and between plugins where
/// nothing else is said.
pub(crate) struct Order<'a>(pub &'a [Step]);

impl Order<'_> {
    /// Returns the steps' indices. `before` moves a step forward and `after` moves it back, so neither moves another.
    pub fn sort(&self) -> Result<Vec<usize>, String> {
        let (mut waiting, mut sorted) = (Vec::from_iter(0..self.0.len()), Vec::new());
        waiting.sort_by_key(|&step| (self.0[step].phase, self.0[step].tier));
        while let Some(&first) = waiting.first() {
            let is_ready = |&&step: &&usize| !waiting.iter().any(|&other| self.waits_for(step, other));
            let next =
                waiting.iter().take_while(|&&step| self.0[step].phase == self.0[first].phase).find(is_ready);
            self.place(*next.unwrap_or(&first), &mut sorted, &mut Vec::new())?;
            waiting.retain(|step| !sorted.contains(step));
        }
        Ok(sorted)
    }

    /// Pairs whose outcome would depend on nothing but the order in which their plugins happen to have been added.
    pub fn ambiguities(&self) -> Vec<String> {
        let pairs = (0..self.0.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let ambiguous = pairs.filter(|&(earlier, later)| {
            let [a, b] = [earlier, later].map(|step| &self.0[step]);
            (a.phase, a.tier) == (b.phase, b.tier)
                && !a.origin.is_chained
                && !a.access.is_compatible(&b.access)
                && !self.follows(earlier, later)
                && !self.follows(later, earlier)
        });
        let complain = |(earlier, later): (usize, usize)| {
            let [a, b] = [earlier, later].map(|step| self.0[step].title());
            format!(
                "{a} and {b} use the same data in no given order; say `.before` or `.after`, or `.chain()` the plugins"
            )
        };
        ambiguous.map(complain).collect()
    }

    fn place(&self, step: usize, sorted: &mut Vec<usize>, path: &mut Vec<usize>) -> Result<(), String> {
        if let Some(start) = path.iter().position(|&other| other == step) {
            let cycle = Vec::from_iter(path[start..].iter().map(|&step| self.0[step].title()));
            return Err(format!("these systems each have to run after the next: {}", cycle.join(", ")));
        }
        if !sorted.contains(&step) {
            path.push(step);
            self.predecessors(step).try_for_each(|other| self.place(other, sorted, path))?;
            sorted.extend(path.pop());
        }
        Ok(())
    }

    fn waits_for(&self, step: usize, other: usize) -> bool {
        let (this, that) = (&self.0[step], &self.0[other]);
        // The kernel's first and last systems have all the others between them.
        let is_its_sibling = other < step && that.tier <= this.tier && that.origin.id == this.origin.id;
        this.phase == that.phase && step != other && (is_its_sibling || that.is_among(&this.after))
    }

    fn predecessors(&self, step: usize) -> impl Iterator<Item = usize> {
        let this = &self.0[step];
        let goes_before = move |that: &Step| that.phase == this.phase && this.is_among(&that.before);
        (0..self.0.len()).filter(move |&other| {
            self.waits_for(step, other) || (other != step && goes_before(&self.0[other]))
        })
    }

    fn follows(&self, step: usize, other: usize) -> bool {
        let mut earlier = Vec::new();
        self.place(step, &mut earlier, &mut Vec::new()).is_ok_and(|()| earlier.contains(&other))
    }
}

/// Small systems of the registry's, one for each component, that run together as one step.
#[derive(Clone, Copy)]
pub(crate) enum Group {
    Marks,
    Values,
    Ghosts,
    SavedAtOnce,
    SavedEachSecond,
}

#[derive(Resource, Default)]
struct Groups([Vec<BoxedSystem>; 5]);

impl Group {
    pub fn add<M>(self, world: &mut World, system: impl IntoSystem<(), (), M>) {
        let mut system: BoxedSystem = Box::new(IntoSystem::into_system(system));
        system.initialize(world);
        world.get_resource_or_init::<Groups>().0[self as usize].push(system);
    }

    pub fn run(self, world: &mut World) {
        let mut systems = std::mem::take(&mut world.resource_mut::<Groups>().0[self as usize]);
        systems.iter_mut().for_each(|system| run_system(system, world, "of the registry"));
        world.resource_mut::<Groups>().0[self as usize] = systems;
    }
}
