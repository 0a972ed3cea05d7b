//! An object's `Tests`, checked against its columns and against the tables that its filters read.

use std::borrow::Cow;

use super::gather::{Findings, Member};
use super::scratch::{Input, Scratch, may_be_one};
use super::test_rows;
use crate::diagnostic::{Diagnostic, MOST_FINDINGS, quoted};
use crate::input::csv_rows;
use crate::input::test_steps::{self as written, Fault, Given, Grid, INVALID_TEST, OtherTable, fault};
use crate::model::history::History;
use crate::model::settings::Settings;
use crate::model::table::{Table, TableName};
use crate::model::target::Target;
use crate::model::test::{Rows, Step, Test};

/// The selected objects' tests, each with an index into `all`, and a fault for each test that is not among them.
pub fn check(
    members: &[Member],
    all: &[History],
    settings: &Settings,
    targets: &[Target],
    findings: &mut Findings,
) -> (Vec<(usize, Test)>, Vec<Diagnostic>) {
    let (mut tests, mut faults) = (Vec::new(), Vec::new());
    for member in members.iter().filter(|member| member.file.is_selected && !member.object.tests.is_empty()) {
        let first_fault = faults.len();
        if !member.object.keeps_history {
            let (message, help) = ("this object keeps no history, so it has no load to test", "remove its `Tests`");
            faults.push(Diagnostic::new(&INVALID_TEST, member.name_place().clone(), message, help));
        } else if let Ok(index) = all.binary_search_by(|history| history.table.name.cmp(&member.table.name)) {
            let mut scratch = Scratch::default();
            scratch.history(&all[index], all, settings);
            let checker = Checker { member, own: &member.table, all, settings, targets, inputs: scratch.inputs };
            for test in &member.object.tests {
                match test.as_ref().map_err(Clone::clone).and_then(|test| checker.test(test)) {
                    Ok(test) => tests.push((index, test)),
                    Err(found) => faults.push(*found),
                }
            }
            faults.truncate(first_fault + MOST_FINDINGS);
        }
        if !member.object.allowed.contains(&&INVALID_TEST) {
            findings.add(true, faults[first_fault..].iter().cloned());
        }
    }
    (tests, faults)
}

struct Checker<'a> {
    member: &'a Member<'a>,
    own: &'a Table,
    all: &'a [History],
    settings: &'a Settings,
    targets: &'a [Target],
    inputs: Vec<Input>,
}

impl Checker<'_> {
    fn grid<'a>(&self, given: &'a Given) -> Result<Cow<'a, Grid>, Fault> {
        match given {
            Given::Listed(grid) => Ok(Cow::Borrowed(grid)),
            Given::File(path) => csv_rows::read(path, &self.member.file.path).map(Cow::Owned),
        }
    }

    fn test(&self, test: &written::Test) -> Result<Test, Fault> {
        let mut steps = Vec::new();
        for written::Step { tables, delivery, refused, changes, live } in &test.steps {
            if let Some(table) = tables.iter().find(|table| !self.inputs.iter().any(|input| self.fills(table, input))) {
                let read: Vec<_> = self.inputs.iter().map(|input| quoted(&self.shown(input))).collect();
                let help = if read.is_empty() { "remove it".into() } else { format!("they read {}", read.join(", ")) };
                let message =
                    format!("this object's filters read no other table {}", quoted(&table.name.value.join(".")));
                return fault(&table.name.place, message, help);
            }
            steps.push(Step {
                tables: Vec::new(),
                delivery: test_rows::landing(&*self.grid(delivery)?, self.own)?,
                refused: refused.clone(),
                changes: changes.clone(),
                live: live.as_ref().map(|live| test_rows::live(&*self.grid(live)?, self.own)).transpose()?,
            });
        }
        for (index, input) in self.inputs.iter().enumerate() {
            for (step, rows) in self.contents(input, test)? {
                steps[step].tables.push((index, rows));
            }
        }
        Ok(Test { name: test.name.value.clone(), steps })
    }

    /// The input's rows from each step on that fills it. Until the first of these, it is empty.
    fn contents(&self, input: &Input, test: &written::Test) -> Result<Vec<(usize, Rows)>, Fault> {
        let (mut grids, mut types) = (Vec::new(), Vec::new());
        for (at, step) in test.steps.iter().enumerate() {
            let mut tables = step.tables.iter().filter(|table| self.fills(table, input));
            match (tables.next(), tables.next()) {
                (_, Some(second)) => return fault(&second.name.place, "this step fills the table twice", "keep one"),
                (Some(table), None) => {
                    grids.push((at, self.grid(&table.rows)?));
                    types.extend(&table.types);
                }
                (None, None) => grids.extend((at == 0).then(|| (at, Cow::default()))),
            }
        }
        let fields = match (input, types.first()) {
            (Input::Outside(_), _) => {
                test_rows::outside_fields(types.into_iter(), grids.iter().map(|(_, grid)| &**grid), self.targets)?
            }
            (_, Some((column, _))) => {
                return fault(&column.place, "this table's object declares its columns", "give only its rows");
            }
            (_, None) => Vec::new(),
        };
        let rows = |grid: &Grid| match input {
            Input::Landing(table) => test_rows::landing(grid, table),
            Input::History(index) => test_rows::history(grid, &self.all[*index].table, self.settings),
            Input::Outside(_) if fields.is_empty() => {
                let message =
                    format!("a filter reads {}, and this test gives it no columns", quoted(&self.shown(input)));
                fault(&test.name.place, message, "give its rows under a step's `Tables`; a test reads no real table")
            }
            Input::Outside(_) => test_rows::outside(grid, &fields),
        };
        grids.iter().map(|(at, grid)| Ok((*at, rows(grid)?))).collect()
    }

    fn fills(&self, given: &OtherTable, input: &Input) -> bool {
        let name = &given.name.value;
        // A filter can also call a table of the project by its usual name.
        let is_either = |table: &Table, configured: &TableName, usual_schema: &str| {
            may_be_one(name, configured.parts()) || may_be_one(name, [usual_schema, &table.name].into_iter())
        };
        match input {
            Input::Landing(table) => is_either(table, &table.landing, "dbo"),
            Input::History(index) => {
                let table = &self.all[*index].table;
                table.owned().any(|(_, owned)| is_either(table, &owned, "his"))
            }
            Input::Outside(parts) => may_be_one(name, parts.iter().map(String::as_str)),
        }
    }

    fn shown(&self, input: &Input) -> String {
        match input {
            Input::Landing(table) => table.landing.to_string(),
            Input::History(index) => self.all[*index].table.history.to_string(),
            Input::Outside(parts) => parts.join("."),
        }
    }
}
