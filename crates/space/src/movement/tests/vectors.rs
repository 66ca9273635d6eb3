//! The test vectors that every port of the step must pass. The file holds the world and the inputs;
//! `BLESS=1` fills in what they lead to.

use std::{collections::BTreeMap, env, fs};

use marchland_protocol::{ChunkStatic, Input, MovementRules, ObjectType, OwnState, Zone};
use serde::{Deserialize, Serialize};

use crate::{Chunk, ChunkPos, Intent, Land, Layout, Mesh, Mover, Vec3, wire};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../clients/vectors/movement.json");

#[derive(Deserialize, Serialize)]
struct Vectors {
    tolerance: f32,
    rules: MovementRules,
    zone: Zone,
    objects: Vec<ObjectType>,
    chunks: Vec<ChunkStatic>,
    /// By `Solid.model`, the triangles that collide.
    models: BTreeMap<u64, Vec<[[f32; 3]; 3]>>,
    cases: Vec<Case>,
}

#[derive(Deserialize, Serialize)]
struct Case {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<MovementRules>,
    start: OwnState,
    steps: Vec<Step>,
}

#[derive(Deserialize, Serialize)]
struct Step {
    input: Input,
    #[serde(default)]
    after: OwnState,
}

impl Land for (Layout, Vec<Chunk>, BTreeMap<u64, Mesh>) {
    fn mesh(&self, model: u64) -> Option<&Mesh> {
        self.2.get(&model)
    }

    fn layout(&self) -> &Layout {
        &self.0
    }

    fn chunk(&self, position: ChunkPos) -> Option<&Chunk> {
        self.1.iter().find(|chunk| chunk.position == position)
    }
}

fn state_of(mover: Mover) -> OwnState {
    let Mover { position, yaw, speed: move_speed, energy, motion } = mover;
    let (position, motion) = (wire::vector3(position), Some(motion.into()));
    OwnState { position, yaw, move_speed, energy, motion, ..OwnState::default() }
}

fn agree(a: Mover, b: Mover, tolerance: f32) -> bool {
    let exact = |Mover { motion, .. }| (motion.grounded, motion.afloat, motion.air_jumps_used, motion.winded);
    let rounded = |Mover { position, yaw, energy, motion, .. }| {
        let scalars = [
            yaw,
            energy,
            motion.aim_yaw,
            motion.aim_pitch,
            motion.jump_cooldown,
            motion.momentum.x,
            motion.momentum.y,
        ];
        position.to_array().into_iter().chain(motion.velocity.to_array()).chain(scalars)
    };
    exact(a) == exact(b) && rounded(a).zip(rounded(b)).all(|(a, b)| (a - b).abs() <= tolerance)
}

#[test]
fn the_step_passes_the_published_vectors() {
    let mut vectors: Vectors = serde_json::from_str(&fs::read_to_string(PATH).unwrap()).unwrap();
    let layout = Layout::try_from(&vectors.zone).unwrap();
    let chunks =
        vectors.chunks.iter().map(|packed| Chunk::unpack(packed, &layout, &vectors.objects).unwrap());
    let meshes = vectors.models.iter().map(|(&id, triangles)| {
        let triangles = Vec::from_iter(triangles.iter().map(|corners| corners.map(Vec3::from)));
        (id, Mesh::decode(&super::geometry(&triangles)).unwrap())
    });
    let land = (layout, Vec::from_iter(chunks), meshes.collect());

    let is_blessing = env::var_os("BLESS").is_some();
    for case in &mut vectors.cases {
        let mut mover = Mover::from(&case.start);
        for (index, Step { input, after }) in case.steps.iter_mut().enumerate() {
            mover.step(Intent::try_from(&*input).unwrap(), &case.rules.unwrap_or(vectors.rules), &land);
            if is_blessing {
                *after = state_of(mover);
            }
            let expected = Mover::from(&*after);
            assert!(agree(mover, expected, vectors.tolerance), "{}, step {index}: {mover:?}", case.name);
        }
    }
    if is_blessing {
        let text = serde_json::to_string(&vectors).unwrap();
        let text = ["{\"key\"", "{\"name\"", "{\"input\"", "\"models\""]
            .iter()
            .fold(text, |text, opening| text.replace(opening, &format!("\n{opening}")));
        fs::write(PATH, text + "\n").unwrap();
    }
}
