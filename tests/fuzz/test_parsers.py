"""The same mutations as `make fuzz`, seeded and without coverage to guide them."""

import random
import traceback

import pytest

from tests.fuzz.mutations import mutate
from tests.fuzz.targets import all_targets

INPUTS = 60


@pytest.fixture(scope="module")
def targets(data, tmp_path_factory):
    return all_targets(data, tmp_path_factory.mktemp("fuzz"))


def test_every_seed_is_a_valid_file(targets):
    for name, target in targets.items():
        assert target.seeds, name
        for seed in set(target.seeds[:3] if name == "bundle" else target.seeds):
            target.parse(seed)


def test_a_mutated_file_is_read_or_is_bad_input(targets):
    faults = {}
    for name, target in targets.items():
        chance = random.Random(name)
        for _ in range(INPUTS):
            content = mutate(chance.choice(target.seeds), chance)
            try:
                target(content)
            except Exception as fault:
                faults[f"{name}: {fault!r:.200}"] = traceback.format_exc(-4)
    assert not faults, "\n".join(map("\n".join, faults.items()))
