use smol_str::SmolStr;

use crate::{Field, Value};

/// Chooses entities. A term holds for one that has a tag or a value of that name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub(crate) kind: Option<SmolStr>,
    pub(crate) class: Option<SmolStr>,
    pub(crate) every: Vec<Term>,
    pub(crate) some: Vec<Term>,
    pub(crate) none: Vec<Term>,
    /// Leaves out the dormant, and characters who are here only for their mail.
    pub(crate) awake: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term([Field; 2]);

impl From<SmolStr> for Term {
    fn from(name: SmolStr) -> Self {
        Self([Field::Tag(name.clone()), Field::Value(name)])
    }
}

impl Query {
    pub fn matches(&self, read: impl Fn(&Field) -> Option<Value>) -> bool {
        let is = |field, wanted: &Option<SmolStr>| {
            wanted.as_ref().is_none_or(|wanted| read(&field).is_some_and(|it| it.text() == Some(wanted)))
        };
        let holds = |term: &Term| term.0.iter().any(|field| read(field).is_some());
        let rests = || read(&Field::Dormant).is_some() || read(&Field::Online) == Some(Value::Boolean(false));
        is(Field::Kind, &self.kind)
            && is(Field::Class, &self.class)
            && self.every.iter().all(holds)
            && (self.some.is_empty() || self.some.iter().any(holds))
            && !self.none.iter().any(holds)
            && !(self.awake && rests())
    }
}
