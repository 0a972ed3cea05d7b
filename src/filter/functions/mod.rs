//! The functions that histc knows: their rows in the function table, and the date parts that they take.

mod builtin;
mod table;

pub use builtin::{is_builtin, is_forbidden, is_keyword, is_random};
pub use table::FUNCTIONS;

pub use crate::model::filter::{Arg, Form, Function, Returns};
use crate::model::target::Dialect;

/// Each date part, T-SQL's abbreviations of it, and whether Spark has it.
const UNITS: [(&str, &str, bool); 15] = [
    ("year", "yy yyyy", true),
    ("quarter", "qq q", true),
    ("month", "mm m", true),
    ("dayofyear", "dy y", true),
    ("day", "dd d", true),
    ("week", "wk ww", true),
    ("weekday", "dw w", false),
    ("hour", "hh", true),
    ("minute", "mi n", true),
    ("second", "ss s", true),
    ("millisecond", "ms", true),
    ("microsecond", "mcs", true),
    ("nanosecond", "ns", false),
    ("tzoffset", "tz", false),
    ("iso_week", "isowk isoww", false),
];

pub fn unit(dialect: Dialect, word: &str) -> Option<&'static str> {
    let word = word.to_ascii_lowercase();
    let found = UNITS.iter().find(|(name, short, on_spark)| match dialect {
        Dialect::Spark => *on_spark && *name == word,
        Dialect::Tsql => *name == word || lists(short, &word),
    });
    found.map(|(name, ..)| *name)
}

/// The rows of a lower-case `name` in `dialect`.
pub fn named(dialect: Dialect, name: &str) -> impl Iterator<Item = &'static Function> {
    FUNCTIONS.iter().filter(move |row| row.dialect.is_none_or(|only_in| only_in == dialect) && lists(row.names, name))
}

pub fn all_names(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    let rows = FUNCTIONS.iter().filter(move |row| row.dialect.is_none_or(|only_in| only_in == dialect));
    rows.flat_map(|row| row.names.split(' ')).chain(builtin::names(dialect))
}

pub fn is_aggregate(name: &str) -> bool {
    lists("count count_big min max sum avg", name)
}

pub fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}
