"""The surrogate in use: its error beside LightGBM's, its recall of the worst cases, and its speed."""

import tempfile
import time
from collections.abc import Callable, Sequence
from unittest.mock import patch

import lightgbm
import numpy as np

from benchmarks.measure import Result, report, run_process
from sage_core.bundle.loader import load_bundle
from sage_core.bundle.model import Bundle
from sage_core.impact.assess import assess
from sage_core.impact.economy import read_economy
from sage_core.impact.network import Network, build_network
from sage_core.impact.parts import Floats
from sage_core.impact.surrogate.accuracy import error_share, worst_first
from sage_core.impact.surrogate.exact import exact_figures
from sage_core.impact.surrogate.graph import read_graph
from sage_core.impact.surrogate.model import SHIPPED_MODEL, Surrogate, graph_tensors, shock_tensors
from sage_core.impact.surrogate.shocks import MEDIAN, Shocks
from sage_core.impact.surrogate.training.samples import Sample, draw_samples, random_scenarios
from sage_core.impact.surrogate.training.train import SCENARIOS_A_GRAPH, Card, sample_errors
from sage_core.response.stress.screen import exact_totals, screen
from tests.daemon import SAGE

SCREENED = 100_000
UNSEEN_GRAPHS = 200


def _flat(sample: Sample, facts: Sequence[str]) -> Floats:
    """Every node's features and every shock in one row, and the share of imports that the shocks touch."""
    graph, shocks = read_graph(sample.network), sample.shocks
    given = {
        name: each[0] for name, each in (graph_tensors(graph) | shock_tensors(sample.network, shocks)).items()
    }
    narrowest = (given["corridor_to_lane"][:, 0, :, None] * given["closed"]).max(axis=1)
    shut = given["lane_to_source"][:, 0] @ narrowest
    sold = (1 - given["sold_by"] @ given["cut"]) * (1 - given["sold_by"] @ given["sanctioned"])
    touched = given["source_to_port"][0, 0] @ (1 - sold * (1 - shut))
    landings = given["refinery_to_nation"][0, 0] @ given["port_to_refinery"][:, 0]
    features = np.tile([graph.facts.get(name, np.nan) for name in facts], (len(shocks), 1))
    return np.column_stack(
        [features, shocks.depths, shocks.lengths, shocks.profiles, touched, landings @ given["outage"]]
    ).astype(np.float32)


def _lightgbm_error(seen: Sequence[Sample], unseen: Sequence[Sample], facts: Sequence[str]) -> float:
    """It learns the national P50 alone, scaled as the surrogate's is, and stops on graphs held back."""

    def table(samples: Sequence[Sample]) -> tuple[Floats, Floats, Floats]:
        scale = np.concatenate([s.network.import_mbpd * (s.shocks.lengths[:, MEDIAN] + 10) for s in samples])
        exact = np.concatenate([s.exact.national_mbbl[:, MEDIAN] for s in samples])
        return np.vstack([_flat(sample, facts) for sample in samples]), exact / scale, scale

    back = len(seen) // 20
    learn, check = (
        lightgbm.Dataset(rows, shares, weight=scale)
        for rows, shares, scale in map(table, (seen[back:], seen[:back]))
    )
    settings = {"objective": "l2", "metric": "l1", "learning_rate": 0.05, "num_leaves": 63, "verbose": -1}
    trees = lightgbm.train(
        settings, learn, 2000, valid_sets=[check], callbacks=[lightgbm.early_stopping(100, verbose=False)]
    )
    rows, shares, scale = table(unseen)
    return error_share(np.maximum(trees.predict(rows), 0) * scale, shares * scale)


def accuracy(bundle: Bundle, network: Network, model: Surrogate) -> list[Result]:
    recipe = Card.model_validate_json(SHIPPED_MODEL.with_suffix(".json").read_bytes()).recipe
    fresh = range(recipe.held_out_seeds.stop, recipe.held_out_seeds.stop + UNSEEN_GRAPHS)
    samples = draw_samples(network, read_economy(bundle), [*recipe.training_seeds, *fresh], SCENARIOS_A_GRAPH)
    seen, unseen = samples[: recipe.graphs], samples[recipe.graphs :]
    errors, peer = (
        sample_errors(model, network, unseen),
        _lightgbm_error(seen, unseen, list(model.domain.facts)),
    )
    by_refinery, national = errors.pop("refinery_shortfall"), errors.pop("national_p50")
    on = f"{len(unseen) * SCENARIOS_A_GRAPH:,} unseen shocks on {len(unseen)} unseen graphs"
    return [
        Result(f"Surrogate error by refinery, {on}", f"{by_refinery:.1%}", "at most 5%", by_refinery <= 0.05),
        Result(
            "Surrogate error, national P50",
            f"{national:.1%}",
            "below LightGBM",
            national < peer,
            f"LightGBM: {peer:.1%}",
        ),
        *(Result(f"Surrogate error, {name}", f"{share:.1%}") for name, share in errors.items()),
    ]


def recall(bundle: Bundle, network: Network, model: Surrogate) -> Result:
    screening = screen(bundle, network, model, SCREENED, seed=0)
    assert not screening.declined
    exact = exact_totals(network, screening.space)[:, 0]
    found = len(np.intersect1d(worst_first(exact)[:100], worst_first(screening.shortfall_mbbl)[:200]))
    name = f"Of the 100 worst of {len(exact):,} exact runs, in the surrogate's top 200"
    return Result(name, str(found), "at least 95", found >= 95)


def _cpu_seconds(work: Callable[[], object]) -> float:
    work()
    started = time.process_time()
    work()
    return time.process_time() - started


def speed(bundle: Bundle, network: Network, model: Surrogate) -> list[Result]:
    """Processor time for each of the same scenarios. The surrogate takes them as one batch of arrays."""
    scenarios, economy = random_scenarios(network, np.random.default_rng(0), 128), read_economy(bundle)
    batch, repeats = Shocks.of(network, scenarios), 50
    ours = _cpu_seconds(lambda: [model.predict(network, batch) for _ in range(repeats)]) / repeats
    alone = _cpu_seconds(lambda: [model.predict(network, Shocks.of(network, [each])) for each in scenarios])
    # On one core, since the threads' own overhead would flatter the surrogate.
    with patch("sage_core.impact.assess.on_all_cores", lambda work, items: list(map(work, items))):
        whole = _cpu_seconds(lambda: [assess(bundle, network, each) for each in scenarios])
    least = _cpu_seconds(lambda: exact_figures(network, economy, scenarios))

    def row(name: str, surrogate: float, exact: float, target: int | None = None) -> Result:
        measured = f"{exact / surrogate:,.0f}x ({1e6 * surrogate / len(scenarios):.0f} µs)"
        peer = f"{1e3 * exact / len(scenarios):.1f} ms"
        if target is None:
            return Result(name, measured, peer=peer)
        return Result(name, measured, f"at least {target:,}x", exact / surrogate >= target, peer)

    return [
        row("Surrogate, batched, against the 1,000-path Monte Carlo", ours, whole, 1000),
        row("Surrogate, one at a time, against the same", alone, whole),
        row("Surrogate, batched, against exact runs of only its own figures", ours, least),
    ]


def stress_command() -> Result:
    with tempfile.TemporaryDirectory() as home:
        ran = run_process([SAGE, "stress", "--json"], {"SAGE_HOME": home})
    met = ran.seconds < 60 and ran.peak_mb < 2000
    return Result("`sage stress`", f"{ran.seconds:.0f} s, {ran.peak_mb:.0f} MB", "under 60 s and 2 GB", met)


def run() -> list[Result]:
    bundle = load_bundle()
    given = bundle, build_network(bundle), Surrogate(SHIPPED_MODEL.read_bytes())
    return [*speed(*given), *accuracy(*given), recall(*given), stress_command()]


if __name__ == "__main__":
    report(run())
