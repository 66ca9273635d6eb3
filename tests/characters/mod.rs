//! Items, stats, abilities and what else a game builds its characters of, by the Luau tests of the game beside this file.

mod cluster;

use crate::support::luau::run_suite;

const GAME: &str = "tests/characters/game";

macro_rules! suites {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run_suite(GAME, stringify!($name));
        }
    )*};
}

suites!(abilities, chat, containers, effects, equipment, ranges, records, stacks, stats);

mod homestead {
    use super::run_suite;

    const GAME: &str = "examples/homestead";

    suites!(auctions, boats, crafting, gathering, houses, hunting, mail, parties, survival);
}
