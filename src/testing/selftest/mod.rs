//! `histc test --self`: the cases in `cases/` that are marked `selftest`.

mod case;
mod probes;
mod project;
mod rows;

use super::scenario;
use crate::diagnostic::Failure;
use crate::model::target::Target;
use crate::plan::suite::Case;

/// Those whose names `is_wanted`.
pub fn cases(target: Target, schema: &str, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Case>, Failure> {
    let marked = scenario::for_selftest()?.into_iter().filter(|scenario| scenario.is_selftest_on(target));
    let wanted = marked.zip(1..).filter(|(scenario, _)| is_wanted(&scenario.name));
    let scenarios = wanted.map(|(scenario, number)| case::case(&scenario, target, schema, number));
    scenarios.chain(probes::cases(target).filter(|case| is_wanted(&case.name)).map(Ok)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::suite::Action;

    #[test]
    fn a_case_that_runs_in_the_users_zone_does_not_need_it_to_be_utc() {
        let cases = cases(Target::Spark, "scratch", &|_| true).unwrap_or_else(|Failure(why)| panic!("{why}"));
        let (in_users_zone, in_its_own): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.session.zone.is_none());
        let needs_utc = |case: &&Case| {
            case.actions.iter().any(|(_, action)| match action {
                Action::Run(script) | Action::Ask { script, .. } => script.contains("[no-time-zone]"),
                _ => false,
            })
        };
        let names: Vec<_> = in_users_zone.into_iter().filter(needs_utc).map(|case| &case.name).collect();
        assert!(names.is_empty(), "{names:?}");
        assert!(in_its_own.iter().any(needs_utc), "the default, with no TimeZone, is tested too");
    }
}
