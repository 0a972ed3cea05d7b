"""Brings each table from whatever it is in the warehouse to today's definition."""

import json
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from project import Project, RunError, chosen, is_on, positive
from statements import cause, execute, show

ABSENT = re.compile(r"\[(TABLE_OR_VIEW|SCHEMA)_NOT_FOUND")
COLUMN_MAPPING = "delta.columnMapping.mode"
# The least that column mapping needs. Delta keeps a protocol that is higher.
MAPPING_PROTOCOL = {"delta.minReaderVersion": "2", "delta.minWriterVersion": "5"}
# With no record, a table that lacks these may lack them on purpose.
ASSUMED_PROPERTIES = {"delta.enableDeletionVectors": "true"}
# Delta works these out, and refuses to be given them.
DERIVED_PROPERTY = re.compile(
    r"delta\.(columnMapping\.maxColumnId|rowTracking\.materialized|inCommitTimestampEnablement)"
)

# By today's declared type: each kind of type that can become it, up to a size and a scale.
Widenings = dict[str, dict[str, tuple[int, int]]]


@dataclass
class Column:
    name: str
    declared: str
    stored: str
    is_required: bool


@dataclass
class Store:
    """One of the tables that an object owns."""

    name: str
    create: str
    properties: dict[str, str]
    columns: list[Column]


@dataclass
class Definition:
    shown: str
    recorded_as: str
    # JSON, as the record keeps it.
    recorded: str
    # The columns that have left on purpose.
    retired: list[str]
    key_check: str
    create_schema: str
    # History comes first.
    stores: list[Store]
    views: dict[str, str]
    fingerprint: str


@dataclass
class Recorded:
    """A table's rows in the record."""

    name: str = ""
    revision: int = 0
    # Empty once the table has left the project.
    fingerprint: str = ""
    # The oldest comes first.
    definitions: list[Any] = field(default_factory=list)


@dataclass
class Deployment:
    project: Project
    is_automatic: bool
    record: str
    create_record: str
    # The objects that are still defined, but keep no history.
    stopped: list[str]
    # The size of a (max) type.
    unbounded: int
    declared_widenings: Widenings
    stored_widenings: Widenings
    # The fields of the record that cannot change once they have a value.
    unchangeable: list[str]
    refusals: dict[str, str]
    tables: dict[str, Definition] = field(default_factory=dict)

    def deploy(
        self, spark: Any, tables: Any = None, dry_run: Any = False, confirm: Any = None, parallel: Any = 4
    ) -> None:
        """A pipeline may pass each argument as text."""
        names, workers = chosen(self.project, tables), positive("parallel", parallel)
        confirmed = chosen(self.project, confirm) if confirm else []
        refused = Rollout(self, spark, is_on(dry_run), confirmed, may_rewrite=True).run(names, workers)
        for message in refused.values():
            show(f"-- {message}")
        if refused:
            raise RunError(f"histc: {'cannot' if is_on(dry_run) else 'did not'} deploy {', '.join(refused)}")
        show("-- histc: nothing was changed" if is_on(dry_run) else "-- histc: deployed")

    def before_loads(self, spark: Any, names: list[str], workers: int) -> dict[str, str]:
        """Under AutoDeploy, deploys the tables whose definition has changed. Returns why any must not load."""
        if not self.is_automatic:
            return {}
        rollout = Rollout(self, spark, is_dry=False, confirmed=[], may_rewrite=False)
        return rollout.run([name for name in names if not rollout.is_recorded(name)], workers)

    def widens(self, widenings: Widenings, was: str, declared: str) -> bool:
        kind, *sizes = re.split(r"[(,]", was.removesuffix(")"))
        if kind not in widenings.get(declared, {}):
            return False
        first, scale, *_ = [self.unbounded if size == "max" else int(size) for size in sizes] + [0, 0]
        most_size, most_scale = widenings[declared][kind]
        return first - scale <= most_size and scale <= most_scale


class Rollout:
    """One deployment. Each statement is one commit, and the record comes last, so it can stop anywhere."""

    def __init__(
        self, deployment: Deployment, spark: Any, is_dry: bool, confirmed: list[str], may_rewrite: bool
    ) -> None:
        self.deployment, self.spark = deployment, spark
        self.is_dry, self.confirmed, self.may_rewrite = is_dry, confirmed, may_rewrite
        columns = "History_Table, Table_Name, Revision, Fingerprint, Definition"
        rows = self.ask(f"SELECT {columns} FROM {deployment.record}")
        self.has_record = rows is not None
        self.recorded: dict[str, Recorded] = {}
        for table, name, revision, fingerprint, definition in sorted(rows or [], key=lambda row: row[2]):
            own = self.recorded.setdefault(table, Recorded())
            own.name, own.revision, own.fingerprint = name, revision, fingerprint or ""
            own.definitions += [json.loads(definition)] if definition else []
        today = {table.recorded_as for table in deployment.tables.values()}
        self.gone = sorted(table for table, own in self.recorded.items() if own.fingerprint and table not in today)

    def ask(self, question: str) -> Any:
        """The rows, or None if the table is not there."""
        try:
            return execute(self.spark, question)
        except Exception as error:
            if ABSENT.search(cause(error)):
                return None
            raise

    def columns_of(self, table: str) -> Any:
        """The name and type of each, by its name in lower case. None if the table is not there."""
        rows = self.ask(f"DESCRIBE QUERY SELECT * FROM {table}")
        return rows and {name.lower(): (name, kind) for name, kind, *_ in rows}

    def past(self, table: Definition) -> Recorded:
        return self.recorded.get(table.recorded_as, Recorded())

    def is_recorded(self, name: str) -> bool:
        table = self.deployment.tables[name]
        return self.past(table).fingerprint == table.fingerprint

    def apply(self, title: str, statements: list[str]) -> None:
        if statements:
            show("\n".join([f"-- {title}", *(f"{statement.strip()};\n" for statement in statements)]))
        for statement in [] if self.is_dry else statements:
            execute(self.spark, statement)

    def run(self, names: list[str], workers: int) -> dict[str, str]:
        """Returns why each table that is not deployed is not."""
        deployment, project = self.deployment, self.deployment.project
        if names:
            shared = {project.batches: project.create_batches[1], project.log: project.create_log[1]}
            missing = [create for table, create in shared.items() if not self.columns_of(table)]
            missing += [] if self.has_record else [deployment.create_record]
            self.apply("histc's own tables", self.with_schema(project.create_batches[0], missing))
        with ThreadPoolExecutor(workers) as threads:
            outcomes = dict(zip(names, threads.map(self.deploy_table, names)))  # noqa: B905
        deployed = [name for name, refusal in outcomes.items() if not refusal]
        try:
            if not self.is_dry:
                self.write_record(deployed)
        except Exception as error:
            # The tables that needed nothing can still load.
            outcomes |= dict.fromkeys(deployed, f"histc: {deployment.record} could not be written: {cause(error)}")
        return {name: refusal for name, refusal in outcomes.items() if refusal}

    def with_schema(self, create_schema: str, statements: list[str]) -> list[str]:
        """Creating a schema takes a privilege even where it is there already."""
        describe = create_schema.replace("CREATE SCHEMA IF NOT EXISTS", "DESCRIBE SCHEMA", 1)
        return [create_schema, *statements] if statements and self.ask(describe) is None else statements

    def deploy_table(self, name: str) -> str:
        """Returns why not."""
        table = self.deployment.tables[name]
        try:
            change = TableChange(self, name)
            if change.refusals:
                return f"histc: {table.shown}: {'; '.join(change.refusals)}"
            self.apply(table.shown, change.statements)
            if change.starts_again:
                del self.recorded[table.recorded_as]
        except Exception as error:
            advice = ". Start Spark with the rebase mode CORRECTED" if "ANCIENT_DATETIME" in cause(error) else ""
            return f"histc: {table.shown}: {cause(error)}{advice}"
        return ""

    def write_record(self, deployed: list[str]) -> None:
        tables = self.deployment.tables
        changed = {name: tables[name] for name in deployed if not self.is_recorded(name)}
        rows = [
            record_row(table.recorded_as, self.past(table), name, table.fingerprint, table.recorded)
            for name, table in changed.items()
        ]
        # While a new table waits, one that has gone may yet turn out to be the same.
        if all(name in changed or table.recorded_as in self.recorded for name, table in tables.items()):
            rows += [record_row(table, self.recorded[table], self.recorded[table].name, "", "") for table in self.gone]
        if rows:
            execute(self.spark, f"INSERT INTO {self.deployment.record} VALUES\n" + ",\n".join(rows))


class TableChange:
    """The statements that one object's tables need, or else the refusals."""

    def __init__(self, rollout: Rollout, name: str) -> None:
        self.rollout, self.deployment, self.name = rollout, rollout.deployment, name
        self.table = table = self.deployment.tables[name]
        self.today = json.loads(table.recorded)
        self.statements: list[str] = []
        self.refusals: list[str] = []

        found = [rollout.columns_of(store.name) for store in table.stores]
        self.earlier = rollout.past(table).definitions if found[0] else []
        self.starts_again = not found[0] and table.recorded_as in rollout.recorded
        if self.starts_again:
            forget = f"DELETE FROM {self.deployment.record} WHERE History_Table = {literal(table.recorded_as)}"
            self.statements.append(forget)
        self.compare_with_record()
        if not self.refusals:
            # History comes last: once a load finds that as declared, so are the others.
            for store, columns in reversed(list(zip(table.stores, found))):  # noqa: B905
                self.statements += self.altering(store, columns) if columns else [store.create]
        if not found[0]:
            self.statements = rollout.with_schema(table.create_schema, self.statements)
        if name not in rollout.confirmed:
            self.suspect_renames(found[0])
        if found[0] and not self.earlier and not self.refusals and execute(rollout.spark, f"{table.key_check} LIMIT 1"):
            self.refuse("key_data", now=self.today["key"])
        is_changed = bool(self.statements) or not rollout.is_recorded(name)
        self.statements += [create for view, create in table.views.items() if is_changed or not self.is_sound(view)]

    def refuse(self, reason: str, **holes: str) -> None:
        words = self.deployment.refusals[reason].format(name=self.name, **holes)
        self.refusals += [] if words in self.refusals else [words]

    def is_sound(self, view: str) -> bool:
        try:
            return bool(self.rollout.columns_of(view))
        except Exception:
            return False

    def compare_with_record(self) -> None:
        for fixed in self.deployment.unchangeable if self.earlier else []:
            was, now = self.earlier[-1][fixed], self.today[fixed]
            if was and was.lower() != now.lower():
                self.refuse(fixed, was=was, now=now)
        # A column that has left keeps its values, and so its type.
        types = {column["name"].lower(): column["type"] for own in self.earlier for column in own["columns"]}
        for column in self.today["columns"]:
            now, was = column["type"], types.get(column["name"].lower(), column["type"])
            if was != now and not self.deployment.widens(self.deployment.declared_widenings, was, now):
                self.refuse("type", column=column["name"], was=was, now=now)

    def suspect_renames(self, history: Any) -> None:
        rollout, table = self.rollout, self.table
        stopped = lowered(self.deployment.stopped)
        gone = [other for other in rollout.gone if rollout.recorded[other].name.lower() not in stopped]
        if gone and table.recorded_as not in rollout.recorded:
            self.refuse("table_rename", was=gone[0])
        if not history:
            return
        was = stored_names(self.earlier[-1]) if self.earlier else [name for name, _ in history.values()]
        removed = without(was, [*(column.name for column in table.stores[0].columns), *table.retired])
        added = without(stored_names(self.today), was)
        if removed and added:
            self.refuse("column_rename", was=removed[0], column=added[0])

    def altering(self, store: Store, found: dict[str, tuple[str, str]]) -> list[str]:
        added, widened = [], {}
        for column in store.columns:
            _, was = found.get(column.name.lower(), (None, None))
            if was is None and column.is_required:
                self.refuse("required", quoted=store.name, column=column.name)
            elif was is None:
                added.append(column)
            elif was == column.stored:
                continue
            elif not self.deployment.widens(self.deployment.stored_widenings, was, column.declared):
                self.refuse("type", column=column.name, was=was, now=column.stored)
            elif not self.rollout.may_rewrite:
                self.refuse("rewrite", column=column.name, was=was, now=column.stored)
            else:
                widened[column.name.lower()] = column.stored
        (detail,) = execute(self.rollout.spark, f"DESCRIBE DETAIL {store.name}")
        properties = self.new_properties(store, detail["properties"])
        if widened:
            values = [
                f"CAST({quoted(name)} AS {widened[lower]}) AS {quoted(name)}" if lower in widened else quoted(name)
                for lower, (name, _) in found.items()
            ]
            values += [f"CAST(NULL AS {column.stored}) AS {quoted(column.name)}" for column in added]
            return [rewriting(store, detail.asDict(), properties, values)]
        statements = []
        if properties:
            protocol = MAPPING_PROTOCOL if COLUMN_MAPPING in properties else {}
            statements.append(f"ALTER TABLE {store.name} SET {properties_clause(protocol | properties)}")
        if added:
            columns = ", ".join(f"{quoted(column.name)} {column.stored}" for column in added)
            statements.append(f"ALTER TABLE {store.name} ADD COLUMNS ({columns})")
        return statements

    def new_properties(self, store: Store, actual: dict[str, str]) -> dict[str, str]:
        """Those that the definition has gained, or that a column needs. One that was changed by hand stays so."""
        before = (self.earlier[-1]["properties"] if self.earlier else ASSUMED_PROPERTIES) | {COLUMN_MAPPING: ""}
        has = {name.lower(): value for name, value in actual.items()}
        wanted = store.properties.items()
        return {name: value for name, value in wanted if value not in (before.get(name), has.get(name.lower()))}


def rewriting(store: Store, detail: dict[str, Any], properties: dict[str, str], values: list[str]) -> str:
    """Delta cannot widen in place, so one commit replaces the table, with all that was set on it."""
    kept = {name: value for name, value in detail["properties"].items() if not DERIVED_PROPERTY.match(name)}
    # A rewrite cannot say NOT NULL.
    required = " AND ".join(f"{quoted(column.name)} IS NOT NULL" for column in store.columns if column.is_required)
    lines = [f"CREATE OR REPLACE TABLE {store.name}", "USING DELTA"]
    for clause, names in [("PARTITIONED BY", "partitionColumns"), ("CLUSTER BY", "clusteringColumns")]:
        lines += [f"{clause} ({', '.join(map(quoted, detail[names]))})"] if detail.get(names) else []
    lines += [f"COMMENT {literal(detail['description'])}"] if detail["description"] else []
    lines.append(properties_clause(kept | properties | {"delta.constraints.histc_not_null": required}))
    return "\n".join([*lines, "AS SELECT", ",\n".join(f"  {value}" for value in values), f"FROM {store.name}"])


def properties_clause(properties: dict[str, str]) -> str:
    return f"TBLPROPERTIES ({', '.join(f'{literal(name)} = {literal(value)}' for name, value in properties.items())})"


def record_row(table: str, past: Recorded, name: str, fingerprint: str, definition: str) -> str:
    rest = ", ".join(literal(text) if text else "NULL" for text in (fingerprint, definition))
    return f"({literal(table)}, {past.revision + 1}, {literal(name)}, current_timestamp(), {rest})"


def stored_names(definition: Any) -> list[str]:
    return [column["name"] for column in definition["columns"] if column["is_stored"]]


def lowered(names: Iterable[str]) -> set[str]:
    return {name.lower() for name in names}


def without(names: Iterable[str], others: Iterable[str]) -> list[str]:
    left_out = lowered(others)
    return sorted((name for name in names if name.lower() not in left_out), key=str.lower)


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def literal(text: str) -> str:
    """With nothing that ends it, that Spark substitutes, or that a statement splitter looks for."""
    return "'" + re.sub(r"['\\$;\x00-\x1f]", lambda found: f"\\u{ord(found[0]):04X}", text) + "'"
