//! A filter on DuckDB is its translation for Spark, with each of Spark's functions replaced by one of the same meaning.

use std::ops::Range;

use super::{Printer, Rank, Sql};
use crate::filter::functions::{Form, lists};
use crate::model::data_type::DataType;
use crate::model::filter::{Call, Callee, Expr, Type};
use crate::model::zone::Zone;

/// The functions that mean the same with the arguments that the function table admits.
const SAME: &str = "year month day dayofmonth quarter dayofyear weekofyear hour minute second last_day make_date date_part \
    datepart coalesce nullif greatest least if abs round floor ceil ceiling count min max sum avg row_number rank \
    dense_rank ntile lag lead first_value last_value concat_ws typeof cast try_cast";

/// The functions that mean the same with any arguments, though the function table has no row for them.
const ALWAYS_SAME: &str =
    "avg bool_and bool_or contains count_if exp greatest least max_by md5 min_by pow power reverse sign";

/// Names, the number of arguments, and a template. In it, `#0` is the first argument as text, `%0` a literal with a
/// date's pattern, and `^0` a literal with a part of a date.
#[rustfmt::skip]
const REPLACED: &[(&str, usize, &str)] = &[
    ("current_timestamp now", 0, "timezone('UTC', now())"),
    ("current_date curdate", 0, "current_date"),
    ("current_timezone", 0, "'UTC'"),
    ("to_utc_timestamp", 2, "<0>"),
    ("weekday", 1, "(isodow({0}) - 1)"),
    ("dayofweek", 1, "(dayofweek({0}) + 1)"),
    ("date_add dateadd", 2, "(CAST({0} AS DATE) + CAST({1} AS INTEGER))"),
    ("date_sub", 2, "(CAST({0} AS DATE) - CAST({1} AS INTEGER))"),
    ("date_add dateadd timestampadd", 3, "(CAST({2} AS TIMESTAMP) + <1> * INTERVAL 1 {0})"),
    ("add_months", 2, "CAST(CAST({0} AS DATE) + <1> * INTERVAL 1 MONTH AS DATE)"),
    ("datediff date_diff", 2, "(CAST({0} AS DATE) - CAST({1} AS DATE))"),
    ("datediff date_diff timestampdiff", 3, "date_sub('{0}', {1}, {2})"),
    ("months_between", 2, "round(date_diff('month', {1}, {0}) \
        + IF(<0> = last_day({0}) AND <1> = last_day({1}), 0, (day({0}) - day({1})) / 31), 8)"),
    ("trunc", 1, "trunc({0})"),
    ("trunc", 2, "CAST(date_trunc(^1, {0}) AS DATE)"),
    ("date_trunc", 2, "CAST(date_trunc(^0, {1}) AS TIMESTAMP)"),
    ("to_date", 2, "CAST(strptime(NULLIF(#0, ''), %1) AS DATE)"),
    ("date_format", 2, "strftime({0}, %1)"),
    ("nvl ifnull", 2, "COALESCE({0}, {1})"),
    ("upper ucase", 1, "upper(#0)"),
    ("lower lcase", 1, "lower(#0)"),
    ("ltrim", 1, "ltrim(#0, ' ')"),
    ("rtrim", 1, "rtrim(#0, ' ')"),
    ("trim", 1, "trim(#0, ' ')"),
    ("btrim", 2, "trim(#0, {1})"),
    ("left", 2, "left(#0, IF(<1> < 0, 0, {1}))"),
    ("right", 2, "right(#0, IF(<1> < 0, 0, {1}))"),
    ("substring substr", 2, "substr(#0, {1})"),
    ("substring substr", 3, "substr(#0, {1}, IF(<2> < 0, 0, {2}))"),
    ("replace", 3, "replace(#0, #1, #2)"),
    ("regexp_replace", 3, "regexp_replace(#0, {1}, replace({2}, '$', '\\'))"),
    ("regexp_full_match", 2, "regexp_full_match({0}, {1})"),
    ("length len char_length character_length", 1, "length(#0)"),
    ("instr", 2, "instr(#0, {1})"),
    ("locate position", 2, "instr(#1, {0})"),
    ("repeat", 2, "repeat(#0, {1})"),
    ("lpad", 3, "lpad(#0, {1}, {2})"),
    ("rpad", 3, "rpad(#0, {1}, {2})"),
    ("rpad", 2, "rpad(#0, {1}, ' ')"),
    ("startswith", 2, "starts_with(#0, #1)"),
    ("endswith", 2, "ends_with(#0, #1)"),
];

/// RE2 cannot look behind, which Spark's form of `FORMAT(n, '00')` does.
const TWO_DIGITS: &str =
    "(IF(round({0}) < 0, '-', '') || IF(abs(round({0})) < 10, '0', '') || CAST(abs(round({0})) AS BIGINT))";

/// Whether a call that is written in Spark SQL is known well enough to be replaced.
pub fn can_replace(call: &Call, name: &str) -> bool {
    let is_listed = matches!(call.callee, Callee::Listed(row) if !matches!(row.form, Form::Never));
    is_listed || lists(ALWAYS_SAME, name) || lists("startswith endswith from_utc_timestamp", name)
}

/// A template of Spark's CAST, made exact: DuckDB rounds a fraction, in text too, where Spark cuts or refuses it.
pub fn exact_cast(template: &str, value: &Expr, to: DataType) -> String {
    let operand = match value.value_type {
        _ if !to.is_whole_number() => "{0}",
        Type::Decimal | Type::Float => "trunc({0})",
        Type::Text => "if(regexp_full_match({0}, ' *[-+]?[0-9]+ *'), {0}, <0> || ' is no whole number')",
        Type::Unknown => "trunc(CAST({0} AS DECIMAL(38,10)))",
        _ => "{0}",
    };
    template.replace("CAST({0} AS", &format!("CAST({operand} AS"))
}

/// The arguments at the start of `text`, and what follows their closing parenthesis.
fn arguments(text: &str) -> (Vec<&str>, &str) {
    let (mut found, mut start, mut depth, mut is_in_text) = (Vec::new(), 0, 0, false);
    for (at, c) in text.char_indices() {
        match c {
            '\'' => is_in_text = !is_in_text,
            _ if is_in_text => {}
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                found.extend(Some(text[start..at].trim()).filter(|argument| !argument.is_empty()));
                start = at + 1;
                if c == ')' {
                    break;
                }
            }
            _ => {}
        }
    }
    (found, &text[start..])
}

impl Printer<'_> {
    /// Fills in one of Spark's templates.
    pub(super) fn fill_on_duckdb(&mut self, template: &str, args: &[Sql], range: &Range<usize>) -> Sql {
        let template = if template.contains("(?<!") { TWO_DIGITS } else { template };
        let words = [(" div ", " // "), ("TIMESTAMP_NTZ", "TIMESTAMP"), ("LIKE 'string%'", "= 'VARCHAR'")];
        let template = words.iter().fold(template.to_owned(), |text, (spark, duckdb)| text.replace(spark, duckdb));
        let (mut text, mut rest) = (String::new(), template.as_str());
        // A name right before a parenthesis is a call, unless it is in a literal or is a type.
        let next_call = |rest: &str| {
            let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
            let calls = rest.match_indices('(').map(|(at, _)| (rest[..at].trim_end_matches(is_in_name).len(), at));
            calls.into_iter().find(|(start, at)| {
                start < at && rest[..*at].matches('\'').count().is_multiple_of(2) && !rest[..*start].ends_with("AS ")
            })
        };
        while let Some((start, at)) = next_call(rest) {
            let (written, after) = arguments(&rest[at + 1..]);
            let given = written.into_iter().flat_map(|argument| match argument.as_bytes() {
                b"{*}" => args.to_vec(),
                [b'{', digit, b'}'] => vec![args[usize::from(digit - b'0')].clone()],
                _ => vec![Sql::new(Rank::Unranked, self.fill_on_duckdb(argument, args, range).text)],
            });
            let given: Vec<_> = given.collect();
            let call = self.call_on_duckdb(&rest[start..at], &given, range).at(Rank::Atom);
            text += &(super::filled(&rest[..start], args) + &call);
            rest = after;
        }
        Sql::atom(text + &super::filled(rest, args))
    }

    fn call_on_duckdb(&mut self, written: &str, args: &[Sql], range: &Range<usize>) -> Sql {
        let name = written.to_lowercase();
        if name == "concat" {
            let parts = args.iter().map(|arg| format!("CAST({} AS VARCHAR)", arg.text));
            return Sql::new(Rank::Unranked, Vec::from_iter(parts).join(" || "));
        }
        if let ("from_utc_timestamp", [_, zone]) = (name.as_str(), args) {
            let template = match zone.text.trim_matches('\'').parse() {
                Ok(Zone::Offset(east)) => format!("(CAST({{0}} AS TIMESTAMP) + to_minutes({east}))"),
                Ok(Zone::Named(named)) if Zone::names().any(|known| known == named) => {
                    "timezone({1}, timezone('UTC', CAST({0} AS TIMESTAMP)))".to_owned()
                }
                _ => return self.refuse(range, "this zone", "write an offset or a zone's name, as in `TimeZone`"),
            };
            return Sql::atom(super::filled(&template, args));
        }
        if lists(SAME, &name) || lists(ALWAYS_SAME, &name) {
            return Sql::atom(written.to_owned() + &super::filled("({*})", args));
        }
        let Some((.., template)) = REPLACED.iter().find(|row| lists(row.0, &name) && row.1 == args.len()) else {
            return self.refuse(range, &format!("`{name}`"), "");
        };
        let mut template = template.to_string();
        for (at, arg) in args.iter().enumerate() {
            let parts = [("yyyy", "%Y"), ("yy", "%y"), ("MM", "%m"), ("dd", "%d")];
            let unit = match arg.text.to_lowercase().as_str() {
                "'yyyy'" | "'yy'" => "'year'",
                "'mon'" | "'mm'" => "'month'",
                "'dd'" => "'day'",
                _ => &format!("{{{at}}}"),
            };
            let pattern = || parts.iter().fold(arg.text.clone(), |text, (spark, duckdb)| text.replace(spark, duckdb));
            template = template.replace(&format!("#{at}"), &format!("CAST({{{at}}} AS VARCHAR)"));
            template = template.replace(&format!("^{at}"), unit);
            // The function table admits only its own patterns, so this is no user's text.
            if template.contains(&format!("%{at}")) {
                template = template.replace(&format!("%{at}"), &pattern());
            }
        }
        Sql::atom(super::filled(&template, args))
    }
}
