//! A scenario's object, checked as any user's is.

use std::fs;

use serde_yaml::Value;

use crate::diagnostic::Failure;
use crate::model::script::Orchestration;
use crate::model::target::Target;
use crate::project::scratch::Scratch;
use crate::project::{self, Project, Request};
use crate::testing::scenario::{Definition, mapping};

/// Its only object is the table `t_<name>`, which has moved into the scratch schema.
pub fn in_scratch(
    mut definition: Definition,
    name: &str,
    target: Target,
    is_in_users_zone: bool,
    scratch: &mut Scratch,
) -> Result<Project, Failure> {
    assert!(definition.arguments.is_empty() && definition.parameters.is_empty(), "a selftest takes no arguments");
    if is_in_users_zone {
        // A Spark session outside UTC refuses a timestamp that names no zone.
        let defaults = definition.project.entry("Defaults".into()).or_insert(mapping([]).into());
        defaults.as_mapping_mut().expect("Defaults has keys").entry("TimeZone".into()).or_insert("UTC".into());
    }
    let mut project = checked(&definition, name, target)?;
    project.histories = vec![scratch.history(&project.histories[0], &project.histories, &project.settings)];
    project.settings = scratch.settings(&project.settings);
    project.orchestration = vec![Orchestration::Runner, Orchestration::Procedures];
    Ok(project)
}

fn checked(definition: &Definition, name: &str, target: Target) -> Result<Project, Failure> {
    let columns = definition.columns.iter().map(|column| {
        let mut keys = column.options.clone();
        keys.extend(mapping([
            ("SourceColumn", column.source.as_str().into()),
            ("SourceDataType", column.data_type.as_str().into()),
            ("IsPrimaryKey", column.is_key.into()),
        ]));
        Value::from(keys)
    });
    let mut object = definition.object.clone();
    object.extend(mapping([
        ("Connection", "t".into()),
        ("DataPlatformObjectname", name.into()),
        ("HistorySettings", definition.settings.clone().into()),
        ("Columns", columns.collect()),
    ]));

    let cannot = |error: std::io::Error| Failure(format!("cannot write a temporary file: {error}"));
    let folder = tempfile::tempdir().map_err(cannot)?;
    for (file, keys) in [("histc.yaml", &definition.project), ("object.yaml", &object)] {
        fs::write(folder.path().join(file), serde_yaml::to_string(keys).expect("text is YAML")).map_err(cannot)?;
    }
    let checked =
        project::check(&Request { paths: vec![folder.path().into()], targets: vec![target], ..Request::default() })?;
    let error = checked.diagnostics.iter().find(|found| found.is_error()).map(|found| found.message.clone());
    checked.into_project()?.ok_or_else(|| Failure(format!("histc refuses its own test: {}", error.unwrap_or_default())))
}
