//! Function calls, looked up in the function table.

use std::ops::Range;

use sqlparser::ast::{self, Expr as Ast, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::equality::{digits_as_number, normalise};
use super::expr::condition;
use super::names::Clause;
use super::{Binder, across};
use crate::diagnostic::near_miss::closest;
use crate::filter::cast_types::cast_target;
use crate::filter::functions::{self, Arg, Function, Returns};
use crate::filter::parse::{not_read_only, wrong_dialect};
use crate::filter::{Finding, language, other, rules};
use crate::model::data_type::DataType;
use crate::model::filter::Type;
use crate::model::filter::{Call, Callee, Expr, Kind, Literal, Window};
use crate::model::target::Dialect;

impl Binder<'_> {
    pub fn call(&mut self, function: &ast::Function) -> Expr {
        let ast::Function { name, uses_odbc_syntax, parameters, args, within_group, filter, null_treatment, over } =
            function;
        let parts: Vec<String> = name.0.iter().filter_map(|part| Some(part.as_ident()?.value.clone())).collect();
        let name_range = self.roughly(name);
        let (written, distinct, range) = match args {
            FunctionArguments::None => (&[][..], false, name_range.clone()),
            FunctionArguments::List(list) if list.clauses.is_empty() => {
                let range = self.source.balanced(across(&name_range, &self.source.token_from(name_range.end)));
                (&list.args[..], list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct), range)
            }
            _ => return self.unsupported(&name_range, "this form of call"),
        };
        if *uses_odbc_syntax
            || *parameters != FunctionArguments::None
            || !within_group.is_empty()
            || filter.is_some()
            || null_treatment.is_some()
        {
            return Expr {
                range: range.clone(),
                ..self.unsupported(&self.source.token_from(range.end), "this clause after a call")
            };
        }
        let lower = parts.join(".").to_lowercase();
        if functions::is_forbidden(&lower) {
            return Expr { range, ..self.fail(not_read_only(&name_range)) };
        }
        if functions::is_keyword(&lower) {
            let message = format!("`{}` is a keyword, and cannot stand here", parts.join("."));
            let finding = Finding::new(&rules::SYNTAX, &name_range, message)
                .label("a value belongs here")
                .help("put a subquery in parentheses, or remove the word");
            return Expr { range, ..self.fail(finding) };
        }
        let Some(args) = self.arguments(&lower, written, &name_range) else {
            return Expr::new(Kind::Literal(Literal::Null), Type::Unknown, range);
        };
        let window = over.as_ref().and_then(|over| self.window(over, &range));
        let range = match &window {
            Some(_) => {
                self.source.balanced(across(&range, &self.source.token_from(self.source.token_from(range.end).end)))
            }
            None => range,
        };
        let aggregates = window.is_none() && functions::is_aggregate(&lower);
        self.frame().aggregates |= aggregates;
        // In a subquery, an aggregate can belong to the query around it.
        if self.frame().clause == Clause::Where && (window.is_some() || (aggregates && self.frames.len() == 1)) {
            let message = format!("`{lower}` looks at many rows, and this condition is about one");
            let help = "compute it in a subquery, and compare with that";
            self.findings
                .push(Finding::new(&rules::SYNTAX, &range, message).label("the load would fail here").help(help));
        }
        if functions::is_random(&lower) {
            let message = format!("`{lower}` gives another value each time, so a retry would take other rows");
            let help = "select the rows by their own values";
            self.findings.push(Finding::new(&rules::NOT_REPEATABLE, &range, message).label("random").help(help));
        }
        self.resolve(Call { name: parts, callee: Callee::Unknown, distinct, args, window }, &name_range, range)
    }

    /// A call that other syntax stands for.
    pub fn known_call(&mut self, name: &str, args: Vec<Expr>, range: Range<usize>) -> Expr {
        let call = Call { name: vec![name.to_owned()], callee: Callee::Unknown, distinct: false, args, window: None };
        self.resolve(call, &self.source.token_from(range.start), range)
    }

    /// None if they are wrong for a function of this dialect, which has then been reported.
    fn arguments(&mut self, name: &str, written: &[FunctionArg], name_range: &Range<usize>) -> Option<Vec<Expr>> {
        if let ("datepart", Dialect::Spark, [FunctionArg::Unnamed(FunctionArgExpr::Expr(Ast::Identifier(unit))), _]) =
            (name, self.dialect, written)
        {
            self.only(Dialect::Tsql, &self.ident_range(unit), "a date part without quotes", "put it in quotes");
            return None;
        }
        let signature = |dialect| functions::named(dialect, name).find(|row| row.takes(written.len()));
        // Read by the other dialect's signature, a foreign call gets one error rather than one for each argument.
        let row = signature(self.dialect)
            .or(signature(other(self.dialect)).filter(|_| !functions::is_builtin(self.dialect, name)));
        let args = written.iter().enumerate().map(|(position, arg)| match (row.map(|row| row.arg(position)), arg) {
            (Some(Arg::Unit(_)), FunctionArg::Unnamed(FunctionArgExpr::Expr(unit))) => self.unit(unit),
            (Some(Arg::Condition), FunctionArg::Unnamed(FunctionArgExpr::Expr(test))) => self.condition(test),
            (_, FunctionArg::Unnamed(FunctionArgExpr::Wildcard)) if name.starts_with("count") => {
                let star = self.source.token_from(self.source.token_from(name_range.end).end);
                Expr::new(Kind::Literal(Literal::Star), Type::Null, star)
            }
            _ => self.argument(arg, name_range),
        });
        let args: Vec<Expr> = args.collect();
        (!args.iter().any(Expr::is_stand_in)).then_some(args)
    }

    pub fn argument(&mut self, arg: &FunctionArg, name_range: &Range<usize>) -> Expr {
        match arg {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) => self.value(value),
            _ => self.unsupported(name_range, "`*` or a named argument in this call"),
        }
    }

    fn unit(&mut self, written: &Ast) -> Expr {
        let range = self.roughly(written);
        let word = if let Ast::Identifier(word) = written { word.value.as_str() } else { "" };
        match (functions::unit(self.dialect, word), functions::unit(Dialect::Tsql, word)) {
            (Some(unit), _) => Expr::new(Kind::Literal(Literal::Unit(unit)), Type::Null, range),
            (None, Some(unit)) => {
                self.fail(wrong_dialect(self.dialect, &range, &format!("`{word}`"), &format!("write `{unit}`")))
            }
            (None, None) => self.fail(
                Finding::new(
                    &rules::TYPE_MISMATCH,
                    &range,
                    format!("`{}` is not a part of a date", self.source.excerpt(&range)),
                )
                .label("the load would fail here")
                .help("write year, quarter, month, week, day, hour, minute or second, without quotes"),
            ),
        }
    }

    fn resolve(&mut self, mut call: Call, name_range: &Range<usize>, range: Range<usize>) -> Expr {
        let name = call.name.join(".").to_lowercase();
        if self.dialect == Dialect::Spark && call.args.len() == 1 && call.window.is_none() {
            match name.as_str() {
                "isnull" | "isnotnull" => {
                    return condition(
                        Kind::IsNull { value: Box::new(call.args.remove(0)), negated: name != "isnull" },
                        range,
                    );
                }
                "date" | "to_date" => return self.cast_to(call.args.remove(0), DataType::Date, false, None, range),
                "int" | "bigint" | "string" if let Some(to) = cast_target(self.dialect, &name, &[]) => {
                    return self.cast_to(call.args.remove(0), to, false, None, range);
                }
                _ => {}
            }
        }
        let rows: Vec<&Function> =
            functions::named(self.dialect, &name).filter(|row| row.takes(call.args.len())).collect();
        let mut value_type = Type::Unknown;
        let has_its_words = |row: &&&Function| {
            let fits = |(position, arg)| {
                !matches!(row.arg(position), Arg::Word(_) | Arg::Pattern(_)) || row.arg(position).fits(arg, arg)
            };
            call.args.iter().enumerate().all(fits)
        };
        if let Some(general) = rows.iter().rfind(has_its_words).or(rows.last()) {
            self.adapt_arguments(general, &mut call.args, &name);
            let row = rows.iter().find(|row| row.fits(&call.args));
            value_type = match row.unwrap_or(general).returns {
                Returns::Is(value_type) => value_type,
                Returns::Like(_) if row.is_none() && name == "avg" => Type::Unknown,
                Returns::Like(position) => call.args.get(position).map_or(Type::Unknown, |arg| arg.value_type),
                Returns::Common(position) => self.comparable(&mut call.args[position..]),
            };
            if name == "nullif" {
                normalise(call.args.iter_mut().collect());
            }
            call.callee = row.map_or(Callee::Native, |row| Callee::Listed(row));
            call.name = vec![name];
        } else if functions::named(self.dialect, &name).next().is_some()
            && !functions::is_builtin(self.dialect, &name)
            && !functions::named(other(self.dialect), &name).any(|row| row.takes(call.args.len()))
        {
            let message =
                format!("`{name}` does not take {} argument(s) in {}", call.args.len(), language(self.dialect));
            return self.fail(
                Finding::new(&rules::TYPE_MISMATCH, &range, message)
                    .label("the load would fail here")
                    .help("add or remove arguments"),
            );
        } else if self.unlisted_function(&call.name, name_range) {
            (call.callee, call.name) = (Callee::Native, vec![name]);
        }
        Expr::new(Kind::Call(Box::new(call)), value_type, range)
    }

    fn adapt_arguments(&mut self, row: &Function, args: &mut [Expr], name: &str) {
        let first = args.first().map_or(Type::Unknown, |first| first.value_type);
        for (position, arg) in args.iter_mut().enumerate() {
            match row.arg(position) {
                Arg::Moment | Arg::Date => {
                    // DATEADD makes a timestamp of text.
                    self.adapt_moment(arg, (row.returns == Returns::Like(position)).then_some(Type::Timestamp));
                    if arg.value_type.is_number() {
                        self.day_number(arg, name);
                    }
                }
                Arg::Whole => {
                    self.adapt(arg, Type::Whole);
                    digits_as_number(arg, DataType::Int);
                }
                Arg::Fitting => self.adapt(arg, first),
                _ => {}
            }
        }
    }

    /// To T-SQL, a number is that many days after 1900-01-01; `DATEDIFF(month, 0, …)` relies on it.
    fn day_number(&mut self, arg: &mut Expr, name: &str) {
        let range = arg.range.clone();
        if self.dialect == Dialect::Spark {
            self.only(
                Dialect::Tsql,
                &range,
                &format!("a number as the date of `{name}`"),
                "write a date as '2025-01-31'",
            );
        } else {
            let days = std::mem::replace(arg, Expr::new(Kind::Literal(Literal::Null), Type::Timestamp, range));
            arg.kind = Kind::DayNumber(Box::new(days));
        }
    }

    /// Whether a function without a fitting row is built into this dialect. If not, it is reported.
    pub fn unlisted_function(&mut self, parts: &[String], range: &Range<usize>) -> bool {
        let (written, foreign) = (parts.join("."), other(self.dialect));
        let name = written.to_lowercase();
        if functions::is_builtin(self.dialect, &name) {
            return true;
        }
        if functions::is_builtin(foreign, &name) || functions::named(foreign, &name).next().is_some() {
            let instead = match functions::named(foreign, &name).find_map(Function::counterpart) {
                Some(counterpart) => format!("use `{counterpart}`"),
                None => "use another function".to_owned(),
            };
            self.findings.push(wrong_dialect(self.dialect, range, &format!("this call of `{written}`"), &instead));
            return false;
        }
        self.names.extend(parts.iter().map(|part| (part.clone(), range.clone())));
        let help = match closest(&name, functions::all_names(self.dialect).chain(functions::all_names(foreign))) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "check that every target has it, with the same meaning".to_owned(),
        };
        let message = format!("histc does not know the function `{written}`");
        self.findings.push(
            Finding::new(&rules::UNKNOWN_FUNCTION, range, message)
                .label("passed to every target as written")
                .help(help),
        );
        false
    }

    fn window(&mut self, over: &ast::WindowType, call: &Range<usize>) -> Option<Window> {
        let keyword = self.source.token_from(call.end);
        let ast::WindowType::WindowSpec(ast::WindowSpec { window_name: None, partition_by, order_by, window_frame }) =
            over
        else {
            self.unsupported(&keyword, "a named window");
            return None;
        };
        let partition = partition_by.iter().map(|key| self.value(key)).collect();
        let order = order_by.iter().map(|key| self.order(key, Self::value)).collect();
        let frame = window_frame.as_ref().map(|frame| {
            let units = if frame.units == ast::WindowFrameUnits::Range { "RANGE" } else { "ROWS" };
            if frame.units == ast::WindowFrameUnits::Groups {
                self.unsupported(&keyword, "GROUPS");
            }
            let [start, end] =
                [&frame.start_bound, frame.end_bound.as_ref().unwrap_or(&ast::WindowFrameBound::CurrentRow)].map(
                    |bound| {
                        let (count, side) = match bound {
                            ast::WindowFrameBound::CurrentRow => return "CURRENT ROW".to_owned(),
                            ast::WindowFrameBound::Preceding(count) => (count, "PRECEDING"),
                            ast::WindowFrameBound::Following(count) => (count, "FOLLOWING"),
                        };
                        let count =
                            count.as_ref().map_or("UNBOUNDED".to_owned(), |count| self.row_count(count).0.to_string());
                        format!("{count} {side}")
                    },
                );
            format!("{units} BETWEEN {start} AND {end}")
        });
        Some(Window { partition, order, frame })
    }
}
