"""From a bundle to a trained surrogate and its card."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel, Field

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import now
from sage_core.contracts.errors import SageError
from sage_core.contracts.home import Home, replacing, write_text
from sage_core.impact.economy import read_economy
from sage_core.impact.network import Network, build_network
from sage_core.impact.surrogate.accuracy import errors
from sage_core.impact.surrogate.domain import Domain, fact_ranges, fingerprint
from sage_core.impact.surrogate.graph import read_graph
from sage_core.impact.surrogate.model import Surrogate, models_folder
from sage_core.impact.surrogate.shocks import Figures
from sage_core.impact.surrogate.training.samples import Sample, draw_samples

SCENARIOS_A_GRAPH = 32
SEEDS_A_RUN = 1_000_000  # no two runs share a graph


class Recipe(BaseModel):
    graphs: int
    steps: int
    seed: int

    @property
    def training_seeds(self) -> range:
        return range(self.seed * SEEDS_A_RUN, self.seed * SEEDS_A_RUN + self.graphs)

    @property
    def held_out_seeds(self) -> range:
        first = self.training_seeds.stop
        return range(first, first + max(self.graphs // 20, 1))


class Card(BaseModel):
    model: str = "GraphSAGE over corridors, lanes, sources, ports and refineries"
    use: str = "Screening and first estimates. Never exact, and no better than the engine that it imitates."
    sha256: str
    parameters: int
    bundle_id: str
    fingerprint: str
    most_shocks: int
    most_days: int
    recipe: Recipe
    training_scenarios: int
    held_out_scenarios: int
    held_out_error_share: dict[str, float] = Field(description="On unseen shocks on unseen graphs.")
    trained_at: datetime
    training_seconds: int


@dataclass(frozen=True)
class Trained:
    weights: bytes
    card: Card


def train(bundle: Bundle, recipe: Recipe, report: Callable[[str], None]) -> Trained:
    if not all(map(find_spec, ("torch", "torch_geometric", "onnxscript"))):
        raise SageError("training needs the extra `train`; in a checkout, run `make retrain`")
    from sage_core.impact.surrogate.training.fit import fit, to_onnx

    started, network = time.perf_counter(), build_network(bundle)
    seeds = [*recipe.training_seeds, *recipe.held_out_seeds]
    report(f"running the exact engine on {len(seeds) * SCENARIOS_A_GRAPH:,} scenarios")
    samples = draw_samples(network, read_economy(bundle), seeds, SCENARIOS_A_GRAPH)
    seen, unseen = samples[: recipe.graphs], samples[recipe.graphs :]
    domain = Domain(
        fingerprint=fingerprint(bundle, network),
        most_shocks=int(bundle.value("surrogate_most_shocks")),
        most_days=int(bundle.value("surrogate_most_days")),
        facts=fact_ranges(read_graph(each).facts for each in (network, *(sample.network for sample in seen))),
    )
    model = fit(seen, recipe.steps, recipe.seed, report)
    weights = to_onnx(model, seen[0], domain)
    surrogate = Surrogate(weights)
    card = Card(
        **domain.model_dump(exclude={"facts"}),
        sha256=surrogate.sha256,
        parameters=sum(tensor.numel() for tensor in model.parameters()),
        bundle_id=bundle.bundle_id,
        recipe=recipe,
        training_scenarios=len(seen) * SCENARIOS_A_GRAPH,
        held_out_scenarios=len(unseen) * SCENARIOS_A_GRAPH,
        held_out_error_share=sample_errors(surrogate, network, unseen),
        trained_at=now(),
        training_seconds=round(time.perf_counter() - started),
    )
    return Trained(weights, card)


def sample_errors(surrogate: Surrogate, base: Network, samples: Sequence[Sample]) -> dict[str, float]:
    estimated = Figures.joined([surrogate.predict(sample.network, sample.shocks) for sample in samples])
    return errors(base, estimated, Figures.joined([sample.exact for sample in samples]))


def faults(bundle: Bundle, card: Card) -> list[str]:
    error, limit = (
        card.held_out_error_share["refinery_shortfall"],
        bundle.value("surrogate_error_limit_share"),
    )
    fault = (
        f"it errs by {error:.1%} of total shortfall, over the limit of {limit:.0%}, so it is not put to use"
    )
    return [] if error <= limit else [fault]


def put_to_use(home: Home, trained: Trained) -> Path:
    """Earlier models stay, so that the hash in an old estimate still names a file."""
    card = trained.card
    path = models_folder(home) / f"{card.trained_at:%Y%m%dT%H%M%S%f}-{card.sha256[:12]}.onnx"
    write_text(path.with_suffix(".json"), card.model_dump_json(indent=2) + "\n")
    with replacing(path) as scratch:
        scratch.write_bytes(trained.weights)
    return path
