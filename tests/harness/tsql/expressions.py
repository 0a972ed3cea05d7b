"""Scalar expressions and conditions, from T-SQL to PostgreSQL."""

import re
from dataclasses import replace

from harness.tsql import functions, queries
from harness.tsql.catalog import Scope
from harness.tsql.convert import Expr, How, comparable, constant, convert, fit_number, typed, unify
from harness.tsql.datatypes import COLLATIONS, FLOAT, INT, MAX, NULL, Strength, Type, common, decimal, declared
from harness.tsql.errors import CompileError, Unsupported
from harness.tsql.parser import Node

OPERATORS = {
    **{"Add": "+", "Subtract": "-", "Multiply": "*", "Divide": "/", "Modulo": "%"},
    **{"Equals": "=", "NotEqualToBrackets": "<>", "NotEqualToExclamation": "<>", "LessThan": "<", "GreaterThan": ">"},
    **{"LessThanOrEqualTo": "<=", "GreaterThanOrEqualTo": ">=", "And": "AND", "Or": "OR"},
}
CASES = ("SearchedCaseExpression", "SimpleCaseExpression", "IIfCall")


def operator(name: str) -> str:
    if name not in OPERATORS:
        raise Unsupported(f"the operator {name}")
    return OPERATORS[name]


def collation(name: str, scope: Scope) -> str:
    known = {each.lower(): each for each in COLLATIONS} | {"database_default": scope.catalog.collation}
    if name.lower() not in known:
        raise Unsupported(f"the collation {name}")
    return known[name.lower()]


def scalar(node: Node, scope: Scope) -> Expr:
    value = _uncollated(node, scope)
    if not node.Collation:
        return value
    if not value.type.collation:
        raise CompileError(447, f"Expression type {value.type.name} is invalid for COLLATE clause.")
    if value.type.strength == Strength.EXPLICIT and sum(bool(each.Collation) for each in node.walk()) > 1:
        raise CompileError(445, "COLLATE clause cannot be used on expressions containing a COLLATE clause.")
    return convert(value, replace(value.type, collation=collation(node.Collation, scope), strength=Strength.EXPLICIT))


def _uncollated(node: Node, scope: Scope) -> Expr:
    match node.kind:
        case "ColumnReferenceExpression" if node.MultiPartIdentifier:
            return scope.column(node.MultiPartIdentifier)
        case "GlobalVariableExpression" if node.Name.upper() == "@@VERSION":
            return constant("The T-SQL runner, on PostgreSQL", scope.catalog.text_type(300))
        case "VariableReference" | "GlobalVariableExpression":
            return scope.variable(node.Name)
        case "NullLiteral":
            return constant(None, NULL)
        case "StringLiteral":
            return _string(node, scope)
        case "IntegerLiteral" if int(node.Value) < 2**31:
            return constant(node.Value, INT)
        case "IntegerLiteral" | "NumericLiteral":
            whole, _, fraction = node.Value.lstrip("0").partition(".")
            return constant(node.Value, Type("numeric", max(len(whole + fraction), 1), len(fraction)))
        case "RealLiteral":
            return constant(node.Value, FLOAT)
        case "BinaryLiteral":
            digits = ("0" * (len(node.Value) % 2) + node.Value[2:]).lower()
            size = MAX if len(digits) > 16_000 else max(len(digits) // 2, 1)
            return constant(digits.replace("0", " "), Type("varbinary", size))
        case "ParenthesisExpression":
            return scalar(node.Expression, scope)
        case "UnaryExpression" if node.UnaryExpressionType != "BitwiseNot":
            value = scalar(node.Expression, scope)
            return value if node.UnaryExpressionType == "Positive" else _negated(value)
        case "BinaryExpression":
            left, right = scalar(node.FirstExpression, scope), scalar(node.SecondExpression, scope)
            left, right = _beside(left, node.FirstExpression, right), _beside(right, node.SecondExpression, left)
            return _arithmetic(left, operator(node.BinaryExpressionType), right)
        case "CastCall" | "TryCastCall" | "ConvertCall" | "TryConvertCall":
            return _cast(node, scope)
        case kind if kind in CASES and _case_depth(node) > 10:
            raise CompileError(125, "Case expressions may only be nested to level 10.")
        case "SearchedCaseExpression" | "SimpleCaseExpression":
            tests = [
                _compare(scalar(node.InputExpression, scope), "=", scalar(each.WhenExpression, scope))
                if node.InputExpression
                else condition(each.WhenExpression, scope)
                for each in node.WhenClauses
            ]
            results = [each.ThenExpression for each in node.WhenClauses] + [node.ElseExpression]
            return _case(tests, [scalar(each, scope) if each else constant(None, NULL) for each in results])
        case "IIfCall":
            results = [scalar(node.ThenExpression, scope), scalar(node.ElseExpression, scope)]
            return _case([condition(node.Predicate, scope)], results)
        case "CoalesceExpression":
            values = _alternatives([scalar(each, scope) for each in node.Expressions])
            return Expr(f"COALESCE({', '.join(value.sql for value in values)})", values[0].type)
        case "NullIfExpression":
            first, second = scalar(node.FirstExpression, scope), scalar(node.SecondExpression, scope)
            left, right = comparable(first, second)
            if first.type.family == left.type.family == "text" and first.type.encoding == left.type.encoding:
                return typed(f"NULLIF({left.sql}, {right.sql})", first.type)
            return _case([f"{left.sql} = {right.sql}"], [constant(None, NULL), first])
        case "AtTimeZoneCall":
            return functions.at_time_zone(scalar(node.DateValue, scope), scalar(node.TimeZone, scope))
        case "ScalarSubquery":
            query = _one_column(node, scope)
            return Expr(f"({query.sql})", query.columns[0].type)
    return functions.call(node, scope)


def _string(node: Node, scope: Scope) -> Expr:
    text = re.sub(r"\\\r?\n", "", node.Value)
    of = scope.catalog.text_type(MAX, node.IsNational)
    size = len(text.encode()) if of.encoding == "UTF8" else len(text.encode("utf-16-le")) // 2
    of = of.varying(max(size, 1) if size <= of.longest else MAX)
    value = constant(text, of)
    return typed(f"in_code_page({value.text})", of) if of.encoding == "WIN1252" and not text.isascii() else value


def _cast(node: Node, scope: Scope) -> Expr:
    value = scalar(node.Parameter, scope)
    target = declared(node.DataType, scope.catalog.collation, default_length=30)
    if target.collation and value.type.collation:
        target = replace(target, collation=value.type.collation, strength=value.type.strength)
    if node.Style and node.Style.kind != "IntegerLiteral":
        raise Unsupported(f"line {node.line}: a style that is not a number")
    how = How.TRY if node.kind.startswith("Try") else How.CAST
    return convert(value, target, how, int(node.Style.Value) if node.Style else None)


def _alternatives(values: list[Expr]) -> list[Expr]:
    if all(value.type == NULL for value in values):
        raise CompileError(8133, "At least one of the result expressions must not be the NULL constant.")
    return unify(values)


def _case(tests: list[str], results: list[Expr]) -> Expr:
    *results, otherwise = _alternatives(results)
    branches = " ".join(f"WHEN {test} THEN {result.sql}" for test, result in zip(tests, results, strict=True))
    return Expr(f"(CASE {branches} ELSE {otherwise.sql} END)", otherwise.type)


def _case_depth(item: object) -> int:
    if isinstance(item, Node) and item.kind != "ScalarSubquery":
        return (item.kind in CASES) + _case_depth(list(item.values()))
    return max(map(_case_depth, item), default=0) if isinstance(item, list) else 0


def _beside(value: Expr, node: Node, other: Expr) -> Expr:
    """Beside a decimal, a whole constant has only the digits that it needs."""
    if node.kind == "IntegerLiteral" and other.type.name in ("decimal", "numeric"):
        return constant(node.Value, Type("numeric", len(str(int(node.Value)))))
    return value


def _negated(value: Expr) -> Expr:
    if not value.type.is_number or value.type.name == "bit":
        raise CompileError(8117, f"Operand data type {value.type.name} is invalid for minus operator.")
    return typed(f"- {value.sql}", value.type)


def _arithmetic(left: Expr, symbol: str, right: Expr) -> Expr:
    result = common(left.type, right.type, *([INT] if left.type == right.type == NULL else []))
    if result.family in ("text", "binary") and symbol == "+":
        return functions.joined([left, right], "{}", " || ")
    if result.is_legacy_moment:
        raise Unsupported("arithmetic on datetime")
    if not result.is_number or result.name == "bit" or (symbol == "%" and result.family == "float"):
        raise CompileError(8117, f"Operand data type {result.name} is invalid for the {symbol} operator.")
    left, right = (each if each.type.is_number else convert(each, result) for each in (left, right))
    if result.family == "float":
        return typed(f"{left.sql}::float8 {symbol} {right.sql}::float8", result)
    if result.name in ("decimal", "numeric"):
        result = _decimal_result(left.type, symbol, right.type)
    if symbol == "/":
        return fit_number(f"div({left.sql} * 1e{result.scale}, {right.sql}) * 1e-{result.scale}", result)
    return fit_number(f"{left.sql}::numeric {symbol} {right.sql}", result)


def _decimal_result(left: Type, symbol: str, right: Type) -> Type:
    """Microsoft's table of precision and scale."""
    wholes, scales = (left.size - left.scale, right.size - right.scale), (left.scale, right.scale)
    if symbol == "*":
        return decimal(sum(wholes) + 1, sum(scales), least_scale=6)
    if symbol == "/":
        return decimal(wholes[0] + right.scale, max(6, left.scale + right.size + 1), least_scale=6)
    if symbol == "%":
        return decimal(min(wholes), max(scales))
    return decimal(max(wholes) + (max(wholes) + max(scales) < 38), max(scales))


def _compare(left: Expr, symbol: str, right: Expr) -> str:
    left, right = comparable(left, right)
    return f"({left.sql} {symbol} {right.sql})"


def _one_column(subquery: Node, scope: Scope) -> "queries.Query":
    query = queries.subquery(subquery.QueryExpression, scope)
    if len(query.columns) != 1:
        raise CompileError(116, "Only one expression can be specified in the select list of this subquery.")
    if query.columns[0].type.name in ("text", "ntext", "image"):
        raise CompileError(279, "The text, ntext, and image data types are invalid in this subquery.")
    return query


def condition(node: Node, scope: Scope) -> str:
    sql = _affirmed(node, scope)
    is_negated = node.NotDefined or node.IsNot or node.TernaryExpressionType == "NotBetween"
    return f"(NOT {sql})" if is_negated else sql


def _affirmed(node: Node, scope: Scope) -> str:
    match node.kind:
        case "BooleanParenthesisExpression":
            return condition(node.Expression, scope)
        case "BooleanNotExpression":
            return f"(NOT {condition(node.Expression, scope)})"
        case "BooleanBinaryExpression":
            first, second = condition(node.FirstExpression, scope), condition(node.SecondExpression, scope)
            return f"({first} {operator(node.BinaryExpressionType)} {second})"
        case "BooleanIsNullExpression":
            return f"({scalar(node.Expression, scope).sql} IS NULL)"
        case "BooleanComparisonExpression":
            left, right = scalar(node.FirstExpression, scope), scalar(node.SecondExpression, scope)
            return _compare(left, operator(node.ComparisonType), right)
        case "BooleanTernaryExpression":
            operands = (node.FirstExpression, node.SecondExpression, node.ThirdExpression)
            value, low, high = (scalar(each, scope) for each in operands)
            return f"({_compare(value, '>=', low)} AND {_compare(value, '<=', high)})"
        case "ExistsPredicate":
            return f"EXISTS ({queries.subquery(node.Subquery.QueryExpression, scope).sql})"
        case "InPredicate" if node.Subquery:
            query = _one_column(node.Subquery, scope)
            (column,) = query.columns
            left, right = comparable(scalar(node.Expression, scope), Expr(f"listed.{column.postgres}", column.type))
            return f"({left.sql} IN (SELECT {right.sql} FROM ({query.sql}) AS listed))"
        case "InPredicate":
            value = scalar(node.Expression, scope)
            return f"({' OR '.join(_compare(value, '=', scalar(each, scope)) for each in node.Values)})"
        case "LikePredicate":
            left, right = scalar(node.FirstExpression, scope), scalar(node.SecondExpression, scope)
            value, pattern = functions.texts([left, right], scope)
            escape = scalar(node.EscapeExpression, scope).text if node.EscapeExpression else "''"
            end = functions.pattern_end(value)
            regex = f"like_regex({pattern.text}, {escape}, {value.type.ignores_case}) || '{end}'"
            return f"({value.text} COLLATE pg_c_utf8 ~ (({regex}) COLLATE pg_c_utf8))"
    raise Unsupported(f"line {node.line}: {node.kind}")
