//! A scenario's object, checked as any user's is.

use std::fs;

use serde_yaml::{Mapping, Value};

use super::scenario::{Scenario, mapping, text};
use crate::diagnostic::Failure;
use crate::model::target::Target;
use crate::project::{self, Project, Request};

/// Its only object is the table `t_<name>`.
pub fn project(scenario: &Scenario, name: &str, target: Target) -> Result<Project, Failure> {
    let usual = Mapping::from_iter([("id".into(), "int".into()), ("v".into(), "varchar(10)".into())]);
    let column = |(at, (name, given)): (usize, (&Value, &Value))| {
        let name = text(name);
        let mut keys = given.as_mapping().cloned().unwrap_or_default();
        let data_type = keys.remove("type").unwrap_or(given.clone());
        let is_key = if scenario.key.is_empty() { at == 0 } else { scenario.key.contains(&name) };
        let own = [("SourceColumn", name.into()), ("SourceDataType", data_type), ("IsPrimaryKey", is_key.into())];
        keys.extend(own.map(|(key, value)| (key.into(), value)));
        Value::from(keys)
    };
    let columns = if scenario.columns.is_empty() { &usual } else { &scenario.columns };
    let mut object = scenario.object.clone();
    let own = mapping([
        ("Connection", "t".into()),
        ("DataPlatformObjectname", name.into()),
        ("HistorySettings", scenario.settings.clone().into()),
        ("Columns", columns.iter().enumerate().map(column).collect()),
    ]);
    object.extend(own.as_mapping().cloned().unwrap_or_default());

    let cannot = |error: std::io::Error| Failure(format!("cannot write a temporary file: {error}"));
    let folder = tempfile::tempdir().map_err(cannot)?;
    for (file, keys) in [("histc.yaml", &scenario.project), ("object.yaml", &object)] {
        fs::write(folder.path().join(file), serde_yaml::to_string(keys).expect("text is YAML")).map_err(cannot)?;
    }
    let checked = project::check(&Request { paths: vec![folder.path().into()], targets: vec![target], env: None })?;
    let error = checked.diagnostics.iter().find(|found| found.is_error()).map(|found| found.message.clone());
    checked.into_project()?.ok_or_else(|| Failure(format!("histc refuses its own test: {}", error.unwrap_or_default())))
}
