//! Calls every function of the type definitions, with arguments of the types that they give and of others.

use std::sync::Arc;

use marchland_protocol::{ScriptEvent, command::Action};
use marchland_scripting::{SIGNATURES, Vm};

use crate::support::{
    cluster::VIRTUAL,
    games::{ENGINE, at, plain, scripted},
};

/// Whatever a function looks up by name is called `x`.
const GAME: &str = "items.x.slots = ['x']\nequipment.slots = ['x']\neffects.x = {}";

/// Each case has a name, the argument that it expects to be blamed, if any, and a call. None keeps what it has done.
const SCRIPT: &str = r#"
    Record.declare("x")
    Timer.on("x", print)
    Events.onClient("try", function(player)
        local mistakes = {}
        for _, case in { CASES } do
            local _, message = Scope.run(function() case[3]() Scope.refuse("no error") end)
            if (message:match("argument `(%w+)`") or message:match("is called on") or "") ~= case[2] then
                table.insert(mistakes, `{case[1]}: {message}`)
            end
        end
        return table.concat(mistakes, "\n")
    end)"#;

fn example(name: &str, kind: &str) -> &'static str {
    match kind.trim_end_matches('?') {
        _ if name == "record" => "Record.of('x', 'x')",
        kind if is_a_function(kind) => "print",
        "Entity" | "Entity | string" | "string | Entity" => "player",
        "string" | "string | Stack" | "Visibility" | "Value" => "'x'",
        "number" => "1",
        "vector" => "vector.one",
        "Stack" => "{ item = 'x' }",
        "Solid" => "{ radius = 1, height = 1 }",
        "Shot" => "{ asset = 'x', speed = 1, range = 1 }",
        "Spec" => "{ prop = 'x', position = vector.one }",
        _ => "{}",
    }
}

fn is_a_function(kind: &str) -> bool {
    kind.starts_with('(') && kind.contains("->")
}

#[test]
fn each_function_takes_as_many_arguments_as_its_definition_has() {
    let offered = Vm::check(&Arc::new(plain()), &marchland_scripts::extensions(ENGINE.registrations()))
        .unwrap()
        .functions;
    assert!(SIGNATURES.len() > 100);
    for (path, parameters) in &*SIGNATURES {
        assert_eq!(offered[path], parameters.len(), "{path}");
    }
}

#[tokio::test(start_paused = true)]
async fn each_argument_takes_its_type_and_any_other_is_an_error_that_names_it() {
    let mut cases = String::new();
    for (path, parameters) in &*SIGNATURES {
        let function = path.strip_prefix(':').map_or(path.clone(), |method| format!("player.{method}"));
        let mut add = |place: usize, given: &str, blamed: &str| {
            let others = parameters.iter().map(|(name, kind)| example(name, kind)).enumerate();
            let arguments =
                Vec::from_iter(others.map(|(other, it)| if other == place { given } else { it })).join(", ");
            cases += &format!(
                "{{ [[{function}({arguments})]], '{blamed}', function() {function}({arguments}) end }},\n"
            );
        };
        add(usize::MAX, "", "");
        for (place, &(name, kind)) in parameters.iter().enumerate() {
            let blamed = if name == "self" { "is called on" } else { name };
            add(place, if is_a_function(kind) { "1" } else { "print" }, blamed);
            add(place, "nil", if kind.ends_with('?') || kind == "Value" { "" } else { blamed });
        }
    }
    let cluster = VIRTUAL.start(scripted(GAME, &SCRIPT.replace("CASES", &cases))).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    let mistakes = ada.command(Action::Emit(ScriptEvent::new("try", true))).await.unwrap().reply;
    assert_eq!(mistakes, Some("".into()));
}
