//! glTF files, as they are exported and as they get damaged.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use marchland_game::{Game, GameError};
use marchland_space::Random;
use serde_json::{Value, json};

use crate::support::games;

const CAVE: &str = include_str!("../plugins/solids/tests/game/models/cave.gltf");

/// The cave, with `uri` for its buffer, and the bytes of that.
fn cave(uri: Option<&str>) -> (Value, Vec<u8>) {
    let mut document: Value = serde_json::from_str(CAVE).unwrap();
    let buffer = document["buffers"][0].as_object_mut().unwrap();
    let embedded = buffer.remove("uri").unwrap();
    buffer.extend(uri.map(|uri| ("uri".into(), uri.into())));
    (document, BASE64_STANDARD.decode(embedded.as_str().unwrap().split_once(',').unwrap().1).unwrap())
}

fn glb() -> Vec<u8> {
    let (document, buffer) = cave(None);
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let length = word(28 + text.len() + buffer.len());
    [
        b"glTF",
        &word(2)[..],
        &length,
        &word(text.len()),
        b"JSON",
        &text,
        &word(buffer.len()),
        b"BIN\0",
        &buffer,
    ]
    .concat()
}

/// The first file is the model.
fn load(files: &[(&str, &[u8])]) -> Result<Game, GameError> {
    let toml = format!("[zones.overworld]\nspawn = 'Altar'\nmodels.cave.file = '{}'", files[0].0);
    let files = files.iter().copied().chain([("game.toml", toml.as_bytes())]);
    games::from_files(&files.map(|(name, bytes)| (name.into(), Bytes::copy_from_slice(bytes))).collect())
}

fn edited(edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut document = serde_json::from_str(CAVE).unwrap();
    edit(&mut document);
    document.to_string().into_bytes()
}

#[test]
fn every_form_of_a_model_has_the_same_geometry() {
    let geometry = |files: &[(&str, &[u8])]| Vec::from_iter(load(files).unwrap().geometry.into_keys());
    let expected = geometry(&[("a.gltf", CAVE.as_bytes())]);
    assert_eq!(expected.len(), 1);

    let (separate, buffer) = cave(Some("../data/H%C3%B6hle%201.bin"));
    let textured = edited(|it| {
        it["extensionsUsed"] = json!(["KHR_texture_basisu"]);
        it["extensionsRequired"] = json!(["KHR_texture_basisu"]);
        it["images"] = json!([{ "uri": "missing.ktx2" }]);
        it["textures"] = json!([{ "extensions": { "KHR_texture_basisu": { "source": 0 } } }]);
    });
    for files in [
        &[("A.GLB", &glb()[..])][..],
        &[("a.gltf", format!("\u{feff}{}", CAVE.replace('\n', "\r\n")).as_bytes())],
        &[("maps/a.gltf", separate.to_string().as_bytes()), ("data/Höhle 1.bin", &buffer)],
        &[("a.gltf", &textured)],
    ] {
        assert_eq!(geometry(files), expected, "{}", files[0].0);
    }
}

#[test]
fn a_model_that_cannot_be_used_is_a_problem_with_its_file_and_cause() {
    let with_buffer = |uri| cave(Some(uri)).0.to_string().into_bytes();
    let requiring = |name: &str| {
        edited(|it| (it["extensionsUsed"], it["extensionsRequired"]) = (json!([name]), json!([name])))
    };
    for (file, cause) in [
        (Vec::new(), "is not glTF 2"),
        (glb()[..300].to_vec(), "is damaged"),
        (b"version https://git-lfs.github.com/spec/v1".to_vec(), "git lfs pull"),
        (with_buffer("gone.bin"), r#"needs the buffer "gone.bin""#),
        (with_buffer("../outside.bin"), "is not inside the game's folder"),
        (requiring("KHR_draco_mesh_compression"), "requires the extension KHR_draco_mesh_compression"),
        (edited(|it| it["extensionsUsed"] = json!(["EXT_mesh_gpu_instancing"])), "no GPU instances"),
        (edited(|it| it["accessors"][1]["count"] = json!(7_000_000)), "has over 2000000 triangles"),
        (edited(|it| it["accessors"][0]["count"] = json!(4)), "names a vertex that it lacks"),
        (edited(|it| it["nodes"][0]["children"] = json!([0])), "in its scene twice"),
    ] {
        let message = load(&[("maps.glb", &file)]).unwrap_err().to_string();
        assert!(message.contains(r#"models.cave.file "maps.glb""#) && message.contains(cause), "{message}");
        assert!(!message.contains("Altar"), "{message}");
    }
}

#[test]
fn a_skinned_mesh_is_where_it_is_stored_whatever_its_node_says() {
    let geometry = |translation: [f32; 3]| {
        let file = edited(|it| {
            it["skins"] = json!([{ "joints": [4] }]);
            (it["nodes"][0]["skin"], it["nodes"][0]["translation"]) = (json!(0), json!(translation));
        });
        Vec::from_iter(load(&[("a.gltf", &file)]).unwrap().geometry.into_keys())
    };
    assert_eq!(geometry([0.0; 3]), geometry([48.0, 0.0, 0.0]));
}

#[test]
fn no_damage_to_a_model_panics() {
    let numbers =
        ["0", "1", "2", "7", "255", "5123", "5125", "4294967295", "18446744073709551615", "1e38", "-1"];
    let places = Vec::from_iter(CAVE.match_indices(|it: char| it.is_ascii_digit()).map(|(place, _)| place));
    let (mut random, mut refused) = (Random::new(1), 0);
    let mut below = |count: usize| random.next_u64() as usize % count;
    for _ in 0..1500 {
        let (mut text, mut binary, place) = (CAVE.to_owned(), glb(), places[below(places.len())]);
        text.replace_range(place..=place, numbers[below(numbers.len())]);
        let place = below(binary.len());
        binary[place] = below(256) as u8;
        refused +=
            [text.as_bytes(), &binary].into_iter().filter(|file| load(&[("a", file)]).is_err()).count();
    }
    assert!((500..2900).contains(&refused), "{refused}");
}
