name: only the year in scope loses rows
columns: {id: int, booked: datetime, v: varchar(10)}
settings:
  BronzeDeleteFilterQuery: SELECT booked AS BOOKED FROM <history> WHERE YEAR(Booked) = 2025
variants:
  from text: {quick: [fabric]}
  from typed columns: {landing: typed, session: {stock: yes}}
  in two steps: {run: [delete, merge]}
steps:
  - deliver:
      - [1, &old 2024-06-01T10:00:00Z, a]
      - [2, &new 2025-02-01T10:00:00Z, b]
      - [3, *new, c]
      - [4, *old, d]
      - [5, ~, e]
  # Changes are not scoped: 4 gets a version.
  - deliver: [[2, *new, b], [4, *old, x]]
  # 1 moves into scope.
  - deliver: [[1, *new, a]]
    history:
      - [1, *old, a, 1, 3, low, t3, 0, 0]
      - [1, *new, a, 3, 0, t3, high, 1, 0]
      - [2, *new, b, 1, 3, low, t3, 1, 1]
      - [3, *new, c, 1, 2, low, t2, 1, 1]
      - [4, *old, d, 1, 2, low, t2, 0, 0]
      - [4, *old, x, 2, 0, t2, high, 1, 0]
      - [5, ~, e, 1, 0, low, high, 1, 0]
---
name: two columns, one a literal
quick: [fabric]
columns: {id: int, day: date, depot: varchar(20)}
settings:
  BronzeDeleteFilterQuery: SELECT day, 'North' AS Depot FROM Bronze.<history> WHERE YEAR(day) = 2025
steps:
  - deliver: [[1, 2025-01-10, North], [2, 2025-01-10, South], [3, 2024-01-10, North], [4, 2025-02-10, North]]
  - deliver: [[4, 2025-02-10, North]]
    history:
      - [1, 2025-01-10, North, 1, 2, low, t2, 1, 1]
      - [2, 2025-01-10, South, 1, 0, low, high, 1, 0]
      - [3, 2024-01-10, North, 1, 0, low, high, 1, 0]
      - [4, 2025-02-10, North, 1, 0, low, high, 1, 0]
---
name: an outside table, with repeats and a NULL
selftest: [tsql, fabric]
columns: {id: int, day: date}
settings:
  BronzeDeleteFilterQuery: SELECT d AS day FROM dbo.days_<name> WHERE is_open = 1
steps:
  - tables:
      dbo.days_<name>:
        columns: {d: date, is_open: int}
        rows: [[2025-01-10, 1], [2025-01-10, 1], [~, 1], [2025-01-11, 0], [2025-01-12, 1]]
    deliver: [[1, 2025-01-10], [2, 2025-01-11], [3, ~], [4, 2025-01-10]]
  - deliver: [[4, 2025-01-11]]
    history:
      - [1, 2025-01-10, 1, 2, low, t2, 1, 1]
      - [2, 2025-01-11, 1, 0, low, high, 1, 0]
      - [3, ~, 1, 0, low, high, 1, 0]
      - [4, 2025-01-10, 1, 2, low, t2, 0, 0]
      - [4, 2025-01-11, 2, 0, t2, high, 1, 0]
---
name: scope values are read like delivered values
selftest: [tsql]
columns: {id: int, period: int}
settings:
  BronzeDeleteFilterQuery: SELECT p AS period FROM dbo.periods_<name>
steps:
  - tables:
      dbo.periods_<name>: {columns: {p: varchar(10)}, rows: [[1], ["01"], [" 1.0"], [2.9], [none], [""]]}
    deliver: [[1, 1], [2, 2], [3, 3], [4, 0], [5, 1]]
  - deliver: [[5, 9]]
    history:
      - [1, 1, 1, 2, low, t2, 1, 1]
      - [2, 2, 1, 0, low, high, 1, 0]
      - [3, 3, 1, 0, low, high, 1, 0]
      - [4, 0, 1, 0, low, high, 1, 0]
      - [5, 1, 1, 2, low, t2, 0, 0]
      - [5, 9, 2, 0, t2, high, 1, 0]
---
name: nothing is deleted
variants:
  with skip-delete:
    settings: {BronzeSkipDelete: true}
  with skip-delete and merge alone:
    settings: {BronzeSkipDelete: true}
    run: [merge]
  with an empty scope:
    settings: {BronzeDeleteFilterQuery: SELECT v FROM <history> WHERE v = 'none'}
  with a scope of the delivery's own keys:
    settings: {BronzeDeleteFilterQuery: SELECT id FROM Bronze.<landing>}
    project: {Lint: {scope-never-deletes: allow}}
steps:
  - deliver: [[1, a], [2, b]]
  - deliver: [[1, x], [3, c]]
  - deliver: []
    history:
      - [1, a, 1, 2, low, t2, 0, 0]
      - [1, x, 2, 0, t2, high, 1, 0]
      - [2, b, 1, 0, low, high, 1, 0]
      - [3, c, 2, 0, low, high, 1, 0]
---
name: a scope of every key is a full load
settings: {BronzeDeleteFilterQuery: SELECT id FROM <history>, BronzeSkipDelete: false}
steps:
  - deliver: [[1, a], [2, b]]
  - deliver: [[1, a]]
    history: [[1, a, 1, 0, low, high, 1, 0], [2, b, 1, 2, low, t2, 1, 1]]
---
name: the periods in the delivery
selftest: [tsql, fabric]
columns: {id: int, period: int}
settings: {BronzeDeleteFilterQuery: SELECT period FROM <landing>}
steps:
  - deliver: [[1, 1], [2, 2], [3, 2], [4, 2]]
  - deliver: [[3, "02"], [4, 2.0]]
    history:
      - [1, 1, 1, 0, low, high, 1, 0]
      - [2, 2, 1, 2, low, t2, 1, 1]
      - [3, 2, 1, 0, low, high, 1, 0]
      - [4, 2, 1, 0, low, high, 1, 0]
---
name: the latest period, as history was before the load
columns: {id: int, period: int}
variants:
  by a scalar subquery:
    selftest: all
    quick: [spark35, fabric]
    settings: &scalar
      BronzeDeleteFilterQuery: SELECT period FROM <history> WHERE period = (SELECT MAX(period) FROM <history>)
  by a scalar subquery on stock Spark: {settings: *scalar, session: {stock: yes}, targets: [spark]}
  by a scalar subquery in two steps: {settings: *scalar, run: [delete, merge]}
  by IN:
    settings:
      BronzeDeleteFilterQuery: SELECT period FROM <history> WHERE period IN (SELECT MAX(period) FROM <history>)
  by EXISTS:
    selftest: [tsql, fabric]
    settings:
      BronzeDeleteFilterQuery: >
        SELECT h.period FROM <history> AS h
        WHERE NOT EXISTS (SELECT 1 FROM <history> AS later WHERE later.period > h.period)
steps:
  - deliver: [[1, 1], [2, 2], [3, 2]]
  - deliver: [[3, 2], [4, 3]]
    history:
      - [1, 1, 1, 0, low, high, 1, 0]
      - [2, 2, 1, 2, low, t2, 1, 1]
      - [3, 2, 1, 0, low, high, 1, 0]
      - [4, 3, 2, 0, low, high, 1, 0]
---
name: the delivery is compared with the own history
columns: {id: int, period: int}
variants:
  in a scope:
    settings:
      BronzeDeleteFilterQuery: SELECT d.period FROM <landing> AS d JOIN <history> AS h ON h.period = d.period
  in a check:
    settings:
      DeliveryChecks:
        half: (SELECT COUNT(*) FROM <landing>) * 2 >= (SELECT COUNT(*) FROM <history> WHERE Row_Is_Latest = 1)
steps:
  - deliver: [[1, 2], [2, 2]]
  - deliver: [[2, 2], [3, 3]]
    history: [[1, 2, 1, 2, low, t2, 1, 1], [2, 2, 1, 0, low, high, 1, 0], [3, 3, 2, 0, low, high, 1, 0]]
---
name: a retry does not delete the next period
columns: {id: int, yr: int}
settings:
  BronzeDeleteFilterQuery: SELECT MIN(yr) AS yr FROM <history> WHERE Row_Is_Latest = 1 AND Row_Is_Deleted = 0
steps:
  - deliver: [[1, 2024], [2, 2025]]
  - deliver: [[3, 2026]]
    history: [[1, 2024, 1, 2, low, t2, 1, 1], [2, 2025, 1, 0, low, high, 1, 0], [3, 2026, 2, 0, low, high, 1, 0]]
  - {run: [load, delete], refused: has already}
---
name: a retry does not delete from a scope that the first run moved
selftest: [tsql, fabric]
columns: {id: int, yr: int}
settings:
  BronzeDeleteFilterQuery: SELECT MIN(yr) AS yr FROM <history> WHERE Row_Is_Latest = 1 AND Row_Is_Deleted = 0
steps:
  - deliver: [[1, 2024], [2, 2025]]
  - deliver: [[1, 2025]]
    history: [[1, 2024, 1, 2, low, t2, 0, 0], [1, 2025, 2, 0, t2, high, 1, 0], [2, 2025, 1, 0, low, high, 1, 0]]
  - {run: [load], refused: has already written to}
---
name: thousands of keys, most of them outside the load
# Spark narrows history to the keys that are delivered or in scope.
targets: [spark, duckdb]
columns: {id: int, period: int}
settings: {BronzeDeleteFilterQuery: SELECT period FROM <landing>, MaxDeletePercent: 100}
steps:
  - deliver: !keys [1, 3000, 1]
  - {deliver: !keys [2001, 4000, 2], preview: {update: 1000, insert: 1000}}
  - {deliver: !keys [1501, 2500, 2], preview: {update: 500, delete: 1500}}
  - {preview: {}, audit: []}
