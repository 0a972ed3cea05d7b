//! The scenario that each entry of `cases/conversions.yaml` stands for.

use serde_yaml::{Mapping, Value};

use super::format::Scenario;
use super::read::{document, mapping, parse, within};
use crate::diagnostic::Failure;

/// History's own columns, in a row that the first batch inserted.
pub const FIRST_VERSION: [&str; 6] = ["1", "0", "low", "high", "1", "0"];

pub fn scenarios(text: &str) -> Result<Vec<Scenario>, Failure> {
    let entries: Vec<Mapping> = document("conversions", text)?;
    entries.into_iter().map(|entry| scenario(entry).map_err(within("conversions"))).collect()
}

/// The keys that are not taken here are the scenario's.
fn scenario(mut keys: Mapping) -> Result<Scenario, Failure> {
    let mut take = |key: &str| keys.remove(key).ok_or_else(|| Failure(format!("an entry has no `{key}`")));
    let (data_type, reads, refuses): (String, Mapping, Vec<String>) =
        (parse(take("type")?)?, parse(take("reads")?)?, parse(take("refuses")?)?);
    let called: String = take("called").map_or(Ok(data_type.clone()), parse)?;
    let mut column: Mapping = take("options").map_or(Ok(Mapping::new()), parse)?;
    let note = take("note").ok();
    let details = column.values().chain(&note).filter_map(Value::as_str);
    let name = [data_type.as_str()].into_iter().chain(details).collect::<Vec<_>>().join(", ");

    let numbered = |(key, value): (usize, &Value)| vec![key.to_string().into(), value.clone()];
    let texts: Vec<_> = reads.keys().enumerate().map(numbered).collect();
    let values: Vec<_> = reads.values().enumerate().map(numbered).collect();
    let history: Value = values.iter().map(|row| [&row[..], &FIRST_VERSION.map(Value::from)].concat()).collect();
    let mut steps = vec![
        mapping([("deliver", texts.clone().into()), ("history", history.clone())]),
        mapping([("deliver", values.into()), ("landing", "typed".into()), ("history", history)]),
    ];
    let refused = Value::from(vec![format!("is not a valid {called}"), "Val".into()]);
    for text in refuses {
        // Without the good rows, the limit on deletes would refuse too, and Spark may name either cause.
        let rows: Value = texts.iter().cloned().chain([vec!["99".into(), text.into()]]).collect();
        steps.push(mapping([("deliver", rows), ("refused", refused.clone())]));
    }

    column.insert("type".into(), data_type.into());
    keys.entry("session".into()).or_insert(mapping([("zone", "UTC".into()), ("dateformat", "dmy".into())]).into());
    let columns = mapping([("id", "int".into()), ("Val", column.into())]);
    keys.extend(mapping([("columns", columns.into()), ("steps", steps.into())]));
    Scenario::new(format!("conversions: {name}"), keys)
}
