"""The scenario files, on every engine. Without --full, only `tsql` plays those that are not marked `quick`."""

import pytest

from harness import engines
from harness.loads.conversions import conversions
from harness.loads.scenario import play
from harness.loads.scenario_file import scenarios
from harness.loads.typed_values import typed_values


def case(scenario):
    able = [name for name in engines.names() if engines.target(name) in scenario.targets]
    if any(step.interrupted for step in scenario.steps):
        able = [name for name in able if name != "sqlserver"]  # A client cannot stop it between statements.
    optional = [*engines.SPARKS, *(["fabric"] if "tsql" in scenario.targets else [])]
    slow = [name for name in optional if name not in scenario.quick]
    marks = [pytest.mark.engines(*able), *([pytest.mark.full(*slow)] if slow else [])]
    return pytest.param(scenario, id=scenario.name, marks=marks)


@pytest.mark.parametrize("scenario", [case(scenario) for scenario in [*scenarios(), *conversions(), *typed_values()]])
def test_scenario(engine, scenario, in_flight, tmp_path):
    in_flight(lambda engine, scenario: play(engine, scenario, tmp_path))
