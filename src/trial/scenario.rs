//! The format of tests/engines/scenarios, whose README describes it. These are histc's own files, so a fault in one panics.

use serde::Deserialize;
use serde_yaml::{Mapping, Value};

use crate::diagnostic::Source;
use crate::model::target::Target;
use crate::yaml::{self, Node};

/// A scenario, or one variant of it.
pub struct Marked {
    pub name: String,
    pub keys: Mapping,
}

/// A key that is not here cannot be played on a warehouse, and is refused so that no check is dropped.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    pub columns: Mapping,
    pub key: Vec<String>,
    pub settings: Mapping,
    pub object: Mapping,
    pub project: Mapping,
    pub landing: Value,
    pub run: Option<Vec<String>>,
    pub session: Mapping,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub define: Option<Mapping>,
    pub batch: Value,
    pub batches: Option<Vec<Mapping>>,
    pub tables: Mapping,
    pub plant: Option<Value>,
    pub deliver: Option<Value>,
    pub full: Option<Value>,
    pub landing: Value,
    pub bad_values: Option<Value>,
    pub preview: Option<Mapping>,
    pub migrate: Option<String>,
    pub run: Option<Vec<String>>,
    pub rollback: Option<String>,
    pub refused: Value,
    pub returns: Option<Vec<Option<String>>>,
    pub history: Option<Value>,
    pub events: Option<Value>,
    pub rejects: Option<Value>,
    pub audit: Option<Value>,
    pub views: Mapping,
    // Only tests/engines/warehouse.yaml has these.
    pub adopt: Option<String>,
    pub sql: Option<String>,
    pub live: Option<Value>,
    pub log: Option<Value>,
}

/// Every scalar but `~` is text as it is spelt.
pub fn documents(text: &str) -> Vec<Value> {
    fn value(node: &Node) -> Value {
        match &node.value {
            _ if node.is_absent() => Value::Null,
            yaml::Value::Scalar(text, _) => text.as_ref().into(),
            yaml::Value::List(items) => items.iter().map(value).collect(),
            yaml::Value::Map(entries) => {
                Value::Mapping(entries.iter().map(|entry| (value(&entry.key), value(&entry.value))).collect())
            }
        }
    }
    let (source, mut documents) = (Source::new(String::new(), text.replace("\r\n", "\n")), Vec::new());
    let read = yaml::read(&source, |document| {
        documents.push(value(&document.root));
        Ok(())
    });
    read.unwrap_or_else(|fault| panic!("{}: {}", fault.place, fault.message));
    documents
}

pub fn parsed<T: serde::de::DeserializeOwned>(value: impl Into<Value>) -> T {
    serde_yaml::from_value(value.into()).unwrap_or_else(|error| panic!("a scenario cannot be played: {error}"))
}

/// The variants of a document that are marked for `target`.
pub fn marked(file: &str, document: Value, target: Target) -> Vec<Marked> {
    let mut document: Mapping = parsed(document);
    let name = format!("{file}: {}", text(&document.remove("name").unwrap_or_default()));
    let variants = document.remove("variants").map(parsed::<Mapping>);
    let variants = variants.map_or(vec![(name.clone(), Mapping::new())], |variants| {
        variants.into_iter().map(|(variant, keys)| (format!("{name}, {}", text(&variant)), parsed(keys))).collect()
    });
    let variant = |(name, changed): (String, Mapping)| {
        let mut keys = document.clone();
        keys.extend(changed);
        keys.remove("quick");
        let lists_it =
            |targets: Value| targets == "all" || parsed::<Vec<String>>(targets).contains(&target.name().into());
        (keys.remove("selftest").is_some_and(lists_it) && keys.remove("targets").is_none_or(lists_it))
            .then_some(Marked { name, keys })
    };
    variants.into_iter().filter_map(variant).collect()
}

/// The scenario that an entry of tests/engines/conversions.yaml stands for.
pub fn of_conversion(entry: Value) -> Value {
    let mut keys: Mapping = parsed(entry);
    let mut take = |key: &str| keys.remove(key).unwrap_or_default();
    let (kind, reads, refuses, called, note) =
        (take("type"), take("reads"), take("refuses"), take("called"), take("note"));
    let mut column = parsed::<Option<Mapping>>(take("options")).unwrap_or_default();
    let name: Vec<_> = [&kind].into_iter().chain(column.values()).chain([&note]).filter_map(Value::as_str).collect();
    let name = name.join(", ");
    let numbered =
        || reads.as_mapping().into_iter().flatten().enumerate().map(|(key, pair)| (Value::from(key.to_string()), pair));
    let texts: Value = numbered().map(|(key, (spelt, _))| vec![key, spelt.clone()]).collect();
    let typed = || numbered().map(|(key, (_, value))| vec![key, value.clone()]);
    let live = ["1", "0", "low", "high", "1", "0"].map(Value::from);
    let history: Value = typed().map(|row| [&row[..], &live].concat()).collect();
    let mut steps = vec![
        mapping([("deliver", texts), ("history", history.clone())]),
        mapping([("deliver", typed().collect()), ("landing", "typed".into()), ("history", history)]),
    ];
    let refused = vec![format!("is not a valid {}", called.as_str().unwrap_or(&text(&kind))), "Val".into()];
    for spelt in parsed::<Vec<String>>(refuses) {
        steps.push(mapping([("deliver", vec![vec!["99".into(), spelt]].into()), ("refused", refused.clone().into())]));
    }
    column.insert("type".into(), kind);
    keys.entry("session".into()).or_insert(mapping([("zone", "UTC".into()), ("dateformat", "dmy".into())]));
    keys.insert("columns".into(), mapping([("id", "int".into()), ("Val", column.into())]));
    keys.extend([("name".into(), name.into()), ("steps".into(), steps.into())]);
    keys.into()
}

pub fn mapping<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Mapping(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// histc's reader drops tags, but only `!text [[x, 3], y]` is a list where text is due.
pub fn text(value: &Value) -> String {
    let part = |part: &Value| match part.as_sequence().map(Vec::as_slice) {
        Some([repeated, count]) => text(repeated).repeat(number(count)),
        _ => text(part),
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Sequence(parts) => parts.iter().map(part).collect(),
        other => panic!("{other:?} is not text"),
    }
}

fn number(value: &Value) -> usize {
    text(value).parse().expect("a count")
}

/// And only `!keys [1, 100, a]` has text where a row is due.
pub fn rows(value: &Value) -> Vec<Vec<Option<String>>> {
    let cells =
        |cells: &[Value]| -> Vec<_> { cells.iter().map(|cell| (!cell.is_null()).then(|| text(cell))).collect() };
    match &value.as_sequence().expect("a list of rows")[..] {
        [first @ Value::String(_), last, rest @ ..] => {
            (number(first)..=number(last)).map(|key| [vec![Some(key.to_string())], cells(rest)].concat()).collect()
        }
        rows => rows.iter().map(|row| cells(row.as_sequence().expect("a row"))).collect(),
    }
}

/// With each of these words replaced, in every text.
pub fn substituted(value: Value, words: &[(&str, &str)]) -> Value {
    match value {
        Value::String(text) => words.iter().fold(text, |text, (word, meaning)| text.replace(word, meaning)).into(),
        Value::Sequence(items) => items.into_iter().map(|item| substituted(item, words)).collect(),
        Value::Mapping(entries) => Value::Mapping(
            entries.into_iter().map(|(key, value)| (substituted(key, words), substituted(value, words))).collect(),
        ),
        other => other,
    }
}
