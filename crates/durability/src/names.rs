//! What a character may be called, and which names count as the same.

use std::str::FromStr;

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{BidiControl, DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup},
};
use marchland_protocol::{Error, ErrorCode};

const MAX_CHARS: usize = 32;
const BRAILLE_BLANK: char = '\u{2800}';

/// In normal form C, with single spaces between its words.
#[derive(Clone, Debug)]
pub struct Name(pub(crate) String);

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let refuse = |rule: String| Err(Error::new(ErrorCode::InvalidName, rule));
        let name = single_spaced(&ComposingNormalizer::new_nfc().normalize(text));
        if name.chars().count() > MAX_CHARS {
            return refuse(format!("a name has at most {MAX_CHARS} characters"));
        }
        if let Some(unfit) = text.trim().chars().find(|&it| !is_fit(it)) {
            return refuse(format!("a name cannot hold U+{:04X}", u32::from(unfit)));
        }
        if !key(&name).chars().any(char::is_alphanumeric) {
            return refuse("a name needs a letter or a digit".into());
        }
        Ok(Self(name))
    }
}

/// Unicode's compatibility caseless form, without what cannot be seen. Keys are stored, and Unicode keeps this
/// form stable for every character that it has assigned.
pub fn key(name: &str) -> String {
    let fold = |text: &str| {
        DecomposingNormalizer::new_nfkd().normalize(&CaseMapper::new().fold_string(text)).into_owned()
    };
    let invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let visible =
        String::from_iter(name.chars().filter(|&it| !invisible.contains(it) && it != BRAILLE_BLANK));
    single_spaced(&fold(&fold(&DecomposingNormalizer::new_nfd().normalize(&visible))))
}

/// Joiners are fit, since Persian and Sinhala need them. What reorders the text around a name is not.
fn is_fit(character: char) -> bool {
    let category = CodePointMapData::<GeneralCategory>::new().get(character);
    let is_other = GeneralCategoryGroup::Other.contains(category) && category != GeneralCategory::Format;
    !is_other && !CodePointSetData::new::<BidiControl>().contains(character)
}

fn single_spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
