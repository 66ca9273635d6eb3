//! What may be shown to players as one line.

use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};

use crate::MAX_CHAT_CHARS;

/// Unicode counts these as neither space nor invisible, or not as both, and fonts draw them as a space.
pub const BLANKS: [char; 5] = ['\u{115f}', '\u{1160}', '\u{2800}', '\u{3164}', '\u{ffa0}'];

/// Says why not, if this cannot be said in chat.
pub fn check_line(text: &str) -> Result<(), String> {
    let is_visible = |it: char| {
        !it.is_whitespace()
            && !BLANKS.contains(&it)
            && !CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(it)
    };
    if text.chars().count() > MAX_CHAT_CHARS || !text.contains(is_visible) {
        return Err(format!("a line has at most {MAX_CHAT_CHARS} characters, and one that can be seen"));
    }
    let unfit = text.trim().chars().find(|&it| breaks_the_line(it));
    unfit.map_or(Ok(()), |it| Err(format!("a line cannot hold U+{:04X}", u32::from(it))))
}

/// Whether it would begin another line, or reorder the text around this one. The marks that Arabic and Hebrew need
/// do neither.
fn breaks_the_line(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
