"""The screening says where to look; these look there with the exact engine."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sage_core.contracts.impact import Band
from sage_core.contracts.scenario import Scenario
from sage_core.contracts.stress import HeatMap, RefineryFailure, StressCase
from sage_core.impact.economy import Economy
from sage_core.impact.flows import simulate_flows
from sage_core.impact.network import Network
from sage_core.impact.parts import Floats
from sage_core.impact.surrogate.accuracy import worst_first
from sage_core.impact.surrogate.exact import exact_figures
from sage_core.impact.surrogate.graph import tank_cover_days
from sage_core.impact.surrogate.shocks import Target
from sage_core.response.stress.screen import Screening
from sage_core.response.stress.space import day_grid, exposed_columns, scenario_of

WORST_RERUN = 200
SMALL_BREAKERS = 15
SAMPLED = 200
HEAT_MAP_ROWS = 14
_DOUBT = 0.25  # a scenario screened at this share of the breaking point is still checked
_MOST_CHECKS = 3000


def break_mbbl(network: Network) -> float:
    return network.params["stress_break_run_days"] * network.run_mbpd


def target_label(target: Target) -> str:
    return f"{target.name} {'closed' if target.kind == 'close' else 'cut'}"


@dataclass(frozen=True)
class _Run:
    shortfall_mbbl: float
    run_cut_mbbl: float
    failure_days: Floats  # each refinery's first run cut; inf if it has none


@dataclass(frozen=True)
class Findings:
    network: Network
    economy: Economy
    screening: Screening
    runs: dict[str, _Run] = field(default_factory=dict)

    def _run(self, scenario: Scenario) -> _Run:
        key = scenario.model_dump_json()
        if key not in self.runs:
            flows = simulate_flows(self.network, scenario)
            cutting = flows.run_cut_mbpd > 0
            days = np.where(cutting.any(axis=1), cutting.argmax(axis=1), np.inf)
            self.runs[key] = _Run(float(flows.gap_mbpd.sum()), float(flows.run_cut_mbpd.sum()), days)
        return self.runs[key]

    def _breaks(self, scenario: Scenario) -> bool:
        return self._run(scenario).run_cut_mbbl >= break_mbbl(self.network)

    def _case(self, row: int) -> StressCase:
        network, screening = self.network, self.screening
        scenario = screening.space.scenario(row)
        run, exact = self._run(scenario), exact_figures(network, self.economy, [scenario])
        p10, p50, p90 = exact.national_mbbl[0].round(2).tolist()
        first = run.failure_days.min()
        failing = np.flatnonzero(run.failure_days == first) if first < np.inf else ()
        depths = screening.space.depths(row).items()
        gdp = exact.gdp_impact_pct(network, network.params["baseline_brent_usd_per_bbl"])
        return StressCase(
            label=" + ".join(f"{target_label(target)} {depth:.0%}" for target, depth in depths),
            shocks=scenario.shocks,
            days=scenario.days,
            shortfall_mbbl=Band(p10=p10, p50=p50, p90=p90),
            estimated_shortfall_mbbl=None if screening.declined else round(screening.shortfall_mbbl[row], 1),
            run_cut_mbbl=round(run.run_cut_mbbl, 2),
            gdp_impact_pct=round(gdp[0], 3) + 0.0,
            first_run_cut_day=int(first) if first < np.inf else None,
            fails_first=tuple(network.refineries[position].id for position in failing),
        )

    def worst(self) -> list[StressCase]:
        cases = map(self._case, worst_first(self.screening.shortfall_mbbl)[:WORST_RERUN].tolist())
        return sorted(cases, key=lambda case: -case.shortfall_mbbl.p50)

    def _suspects(self) -> list[int]:
        return np.flatnonzero(self.screening.run_cut_mbbl >= _DOUBT * break_mbbl(self.network)).tolist()

    def small_breakers(self) -> list[StressCase]:
        """The smallest break for each set of shocks, where every shock in it is needed for the break."""
        space, found, checks = self.screening.space, {}, len(self.runs) + _MOST_CHECKS
        sizes = space.stoppage_days
        for row in sorted(self._suspects(), key=lambda row: (sizes[row], space.days[row])):
            depths, days = space.depths(row), int(space.days[row])
            if frozenset(depths) in found or not self._breaks(scenario_of(depths, days)):
                continue
            fewer = [{other: depths[other] for other in depths if other != left} for left in depths]
            if not any(self._breaks(scenario_of(rest, days)) for rest in fewer):
                found[frozenset(depths)] = self._case(row)
            if len(found) == SMALL_BREAKERS or len(self.runs) > checks:
                break
        return list(found.values())

    def breaking_sample(self, seed: int) -> list[Scenario]:
        """An even draw from the scenarios that break the system."""
        sample = []
        for row in np.random.default_rng(seed).permutation(self._suspects())[:_MOST_CHECKS].tolist():
            if self._breaks(scenario := self.screening.space.scenario(row)):
                sample.append(scenario)
            if len(sample) == SAMPLED:
                break
        return sample

    def refinery_failures(self, sample: Sequence[Scenario]) -> list[RefineryFailure]:
        """Refineries that fail on the same first day each count as first."""
        if not sample:
            return []
        days = np.array([self._run(scenario).failure_days for scenario in sample])
        firsts, fails = days == days.min(axis=1, keepdims=True), np.isfinite(days)
        failures = [
            RefineryFailure(
                entity_id=refinery.id,
                name=refinery.name,
                first_share=round(firsts[:, at].mean(), 3),
                cover_days=round(tank_cover_days(self.network, refinery), 1),
                median_day=round(np.median(days[fails[:, at], at])),
            )
            for at, refinery in enumerate(self.network.refineries)
            if refinery.in_bundle and fails[:, at].any()
        ]
        return sorted(failures, key=lambda each: (-each.first_share, each.median_day, each.entity_id))

    def heat_maps(self) -> list[HeatMap]:
        """For the targets that do most harm in the scenarios they are part of."""
        space, lengths = self.screening.space, day_grid(self.network)
        columns = np.array(exposed_columns(self.network))
        hit = space.shocks.depths[:, columns] > 0
        harm = self.screening.shortfall_mbbl @ hit / np.maximum(hit.sum(axis=0), 1)
        shown = [space.targets[column] for column in columns[worst_first(harm)[:HEAT_MAP_ROWS]]]
        middle = lengths[len(lengths) // 2]
        alone = [[scenario_of({row: 1.0}, days) for days in lengths] for row in shown]
        paired = [
            [scenario_of(dict.fromkeys(sorted((row, column)), 1.0), middle) for column in shown]
            for row in shown
        ]
        labels = tuple(map(target_label, shown))
        return [
            self._heat_map("One full stoppage", labels, tuple(f"{days} days" for days in lengths), alone),
            self._heat_map(f"Two full stoppages for {middle} days", labels, labels, paired),
        ]

    def _heat_map(
        self, title: str, rows: tuple[str, ...], columns: tuple[str, ...], cells: list[list[Scenario]]
    ) -> HeatMap:
        return HeatMap(
            title=title,
            rows=rows,
            columns=columns,
            shortfall_mbbl=tuple(tuple(round(self._run(c).shortfall_mbbl, 2) for c in row) for row in cells),
            breaks=tuple(tuple(map(self._breaks, row)) for row in cells),
        )
