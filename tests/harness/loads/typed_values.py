"""Turns the grid in tests/engines/typed_values.yaml into scenarios. All that load go into one delivery."""

from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from .scenario_file import FOLDER, Scenario, Step, TextLoader
from .types import TEXT, Type

TARGETS = ("spark", "tsql", "fabric")


def lands_as_text(kind: str, target: str) -> bool:
    return Type(kind).landing(target).startswith(("string", "varchar", "nvarchar"))


def scenario(declared: str, entry: Mapping[str, Any], every: list[str], types: str, target: str) -> Scenario:
    landed = [kind for kind in every if not lands_as_text(kind, target) and kind not in entry.get("unstated", ())]
    stored = {kind: each[target] if isinstance(each, dict) else each for kind, (_, each) in entry["loads"].items()}
    loads = [kind for kind in landed if stored.get(kind, "refused") != "refused"]
    names = {f"c{number}": kind for number, kind in enumerate(loads)}
    values, expected = [entry["loads"][kind][0] for kind in loads], [stored[kind] for kind in loads]

    def delivery(kind: str, value: str | None) -> dict[str, Any]:
        return {"landing": names | {"Val": kind}, "deliver": [["1", value, *values]]}

    steps = [Step(**delivery(declared, None), history=[["1", None, *expected, "1", "0", "low", "high", "1", "0"]])]
    for kind in landed:
        # Either message names the declared type.
        misfits = entry.get("misfits", {}).get(kind, [])
        steps += [Step(**delivery(kind, value), refused=["Val", declared]) for value in misfits]
        if kind not in loads and not misfits:
            steps.append(Step(**delivery(kind, None), refused=["Val lands as", declared]))
    if types == "typed" and not lands_as_text(declared, target):
        steps.append(Step(**delivery(TEXT.declared, None), refused=["Val lands as", "LandingTypes"]))
    return Scenario(
        f"typed values: {declared} under {types} on {target}",
        steps,
        dict.fromkeys(["id", "Val", *names], declared) | {"id": "int"},
        object={"LandingTypes": types},
        session={"zone": "UTC"},
        targets=[target],
        quick=["spark35", "tsql", "fabric"] if (declared, types) == ("int", "any") else [],
    )


def typed_values() -> Iterator[Scenario]:
    grid = yaml.load((FOLDER.parent / "typed_values.yaml").read_text(), TextLoader)
    for declared, entry in grid["declared"].items():
        for types in ("any", "typed"):
            yield from (scenario(declared, entry, grid["landed"], types, target) for target in TARGETS)
