//! A plan's conditions and messages as SQL.

use super::fragment::{Sql, sql};
use crate::model::target::Target;
use crate::plan::guards::Guard;
use crate::plan::phrase::{Fact, OfRow, Part, Phrase};

/// Past this, a guard's message goes on a line of its own.
const LONGEST_LINE: usize = 150;

/// Knows what each fact is called at one place in a script.
pub struct Speller<'a> {
    pub target: Target,
    pub fact: &'a dyn Fn(Fact) -> Sql,
}

impl Speller<'_> {
    pub fn expression(&self, phrase: &Phrase) -> Sql {
        let mut text = String::new();
        for part in phrase {
            match part {
                Part::Words(words) => text += words,
                Part::Fact(fact) => text += (self.fact)(*fact).as_str(),
            }
        }
        Sql::assembled(text)
    }

    pub fn message(&self, phrase: &Phrase) -> Sql {
        let runs = phrase.chunk_by(|one, next| matches!((one, next), (Part::Words(_), Part::Words(_))));
        let parts: Vec<Sql> = runs
            .map(|run| match run {
                [Part::Fact(fact)] => (self.fact)(*fact),
                words => Sql::text(self.target, self.expression(&words.to_vec()).as_str()),
            })
            .collect();
        match parts.as_slice() {
            [only] => only.clone(),
            _ => sql!("{}({})", super::of(self.target).concat(), Sql::join(parts, ", ")),
        }
    }

    /// The arms of a CASE that gives the first guard's message.
    pub fn guards<'g>(&self, guards: impl IntoIterator<Item = &'g Guard>) -> Sql {
        self.guards_with(guards, |message| message)
    }

    /// None if it asks whether a value does not fit, and on this target every value does.
    fn condition(&self, guard: &Guard) -> Option<Sql> {
        let is_void = |part: &Part| match part {
            Part::Fact(fact @ Fact::Row(OfRow::DoesNotFit, _)) => (self.fact)(*fact).as_str().is_empty(),
            _ => false,
        };
        (!guard.when.iter().any(is_void)).then(|| self.expression(&guard.when))
    }

    pub fn guards_with<'g>(&self, guards: impl IntoIterator<Item = &'g Guard>, then: impl Fn(Sql) -> Sql) -> Sql {
        let arm = |guard: &Guard| {
            let when = self.condition(guard)?;
            let say = then(self.message(&guard.say));
            let gap = if when.as_str().len() + say.as_str().len() + 11 > LONGEST_LINE { "\n  " } else { " " };
            Some(sql!("WHEN {when}{gap}THEN {say}"))
        };
        Sql::join(guards.into_iter().filter_map(arm), "\n")
    }

    /// Whether any of them holds. None if none can.
    pub fn any<'g>(&self, guards: impl IntoIterator<Item = &'g Guard>) -> Option<Sql> {
        let conditions = guards.into_iter().filter_map(|guard| self.condition(guard));
        Some(Sql::join(conditions, "\nOR ")).filter(|any| !any.as_str().is_empty())
    }

    pub fn arms(&self, rules: &[(Phrase, Phrase)]) -> Sql {
        Sql::join(
            rules.iter().map(|(when, then)| sql!("WHEN {} THEN {}", self.expression(when), self.expression(then))),
            "\n",
        )
    }
}

/// For a fact that the plan does not ask for at that place.
pub fn unknown(fact: impl std::fmt::Debug) -> ! {
    panic!("{fact:?} is not known here")
}
