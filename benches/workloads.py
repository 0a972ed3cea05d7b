"""The deliveries that are loaded: made-up order lines, of which about 1% differ from one day to the next."""

from dataclasses import dataclass

PERIODS = STORES = 20


@dataclass(frozen=True)
class Workload:
    name: str
    rivals: tuple[str, ...] = ()
    """`released` for the latest release, `dbt`, and `dbt_dv` for dbt on a table with deletion vectors."""

    scope_column: str | None = None
    """A delivery holds only the rows with the highest value in this column, and deletes are scoped to it."""

    delivers_all: bool = False
    """The delivery has every row all the same."""

    rows: int | None = None
    """If not given, the benchmark's."""

    tables: int = 1
    changed_tables: int = 1
    width: int = 15


WORKLOADS = [
    Workload("night", rivals=("released", "dbt"), rows=5000, tables=8, changed_tables=2),
    Workload("long_night", rivals=("dbt",), rows=5000, tables=40, changed_tables=4),
    Workload("one_row", rivals=("released",), rows=1, width=200),
    Workload("full", rivals=("released", "dbt")),
    Workload("newest", rivals=("released", "dbt", "dbt_dv"), scope_column="Period"),
    # dbt would do the same work as in `full`.
    Workload("covered", scope_column="Period", delivers_all=True),
]


def columns(width: int, rows: int = 1, day: int = 0) -> dict[str, tuple[str, str]]:
    """Each column's declared type, and its value for key `id`. Past 15, the columns repeat with other values."""

    def noise(seed: int, bound: int) -> str:
        return f"pmod(xxhash64(id, {seed}), {bound})"

    def money(value: str) -> tuple[str, str]:
        return "decimal(18,2)", f"CAST({value} AS DECIMAL(18,2))"

    # Each day, 0.8% of the keys get a new amount, and a table of one row changes too.
    raised = f"IF({noise(0, 125)} BETWEEN 1 AND {day}, 1, 0)" if rows > 1 else str(day)
    found = {"Id": ("bigint", "id")}
    for repeat in range(width // 14 + 1):
        seed, suffix = 20 * repeat, str(repeat or "")
        values = {
            "Period": ("int", f"int(id * {PERIODS} div {rows})"),
            "Store": ("int", f"int({noise(seed + 1, STORES)})"),
            "CustomerId": ("int", f"int({noise(seed + 2, 100_000)})"),
            "Quantity": ("int", f"int({noise(seed + 3, 50)})"),
            "Price": money(f"{noise(seed + 4, 100_000)} / 100"),
            "Discount": money(noise(seed + 5, 30)),
            "Amount": money(f"{noise(seed + 6, 10_000_000)} / 100 + {raised}"),
            "Ordered": ("date", "date_add(DATE '2020-01-01', int(id div 2000))"),
            "Shipped": ("date", f"date_add(DATE '2020-01-01', int(id div 2000 + {noise(seed + 7, 9)}))"),
            "Entered": ("datetime2", f"timestamp_seconds(1600000000 + id * 37 + {seed})"),
            "Status": ("varchar(20)", f"concat('status ', {noise(seed + 8, 7)})"),
            "Region": ("varchar(20)", f"concat('region ', {noise(seed + 9, 40)})"),
            "Reference": ("varchar(40)", f"concat('REF-', hex(xxhash64(id, {seed + 10})))"),
            "Remark": ("varchar(100)", f"concat('remark about order ', {noise(seed + 11, 1_000_000)})"),
        }
        found |= {name + suffix: value for name, value in values.items()}
    return dict(list(found.items())[:width])


def delivery(width: int, rows: int, day: int, scope_column: str | None) -> str:
    """Each day, another 0.1% of the keys are missing, and those of the day before return."""
    values = ", ".join(f"{value} AS {name}" for name, (_, value) in columns(width, rows, day).items())
    everything = f"SELECT {values} FROM range(0, {rows}, 1, 4) WHERE pmod(hash(id), 1000) <> {day}"
    return f"SELECT * FROM ({everything}) WHERE {scope_column} = {PERIODS - 1}" if scope_column else everything
