//! `histc init`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Outcome, create_file, note, print, schema};
use crate::diagnostic::Failure;
use crate::input::discover::PROJECT_FILES;

const GIT_ATTRIBUTES: &str = ".gitattributes";

/// Start a project, with histc.yaml and an example table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  histc init
  histc init warehouse")]
pub struct Args {
    /// The project's folder; no file in it is overwritten
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

macro_rules! starter {
    ($name:literal) => {
        include_str!(concat!("../../templates/init/", $name)).replace("\r\n", "\n")
    };
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    if let Some(file) = PROJECT_FILES.iter().map(|name| args.folder.join(name)).find(|file| file.exists()) {
        return Err(Failure(format!("{} is already there, so this is a project", file.display())));
    }
    let has_objects = fs::read_dir(args.folder.join("objects")).is_ok_and(|mut entries| entries.next().is_some());
    let example = (!has_objects).then(|| ("objects/example.yaml", starter!("object.txt")));
    let files = example.into_iter().chain([
        (".histc/object.schema.json", schema::object_schema()),
        (".histc/project.schema.json", schema::project_schema()),
        (GIT_ATTRIBUTES, starter!("gitattributes.txt")),
        (".vscode/settings.json", starter!("settings.json")),
        // Last, so that a run that fails halfway can be repeated.
        ("histc.yaml", starter!("project.txt")),
    ]);
    for (name, text) in files {
        if create_file(&args.folder.join(name), &text)? {
            print(&format!("Wrote {name}\n"))?;
        } else {
            let advice = if name == GIT_ATTRIBUTES { lines_to_add(&args.folder.join(name), &text) } else { None };
            note(&format!("{name} is already there, and is left as it is{}\n", advice.unwrap_or_default()));
        }
    }
    print("Next, in that folder: `histc import` or edit objects/, then `histc build`.\n")?;
    Ok(Outcome::Clean)
}

/// All of them if one is missing, since their order counts.
fn lines_to_add(file: &Path, wanted: &str) -> Option<String> {
    let present = fs::read_to_string(file).unwrap_or_default();
    let lines: Vec<_> = wanted.lines().filter(|line| !line.starts_with('#')).collect();
    let is_complete = lines.iter().all(|line| present.lines().any(|existing| existing.trim() == *line));
    (!is_complete).then(|| format!(". To fold the repeated SQL in pull requests, add:\n  {}", lines.join("\n  ")))
}
