"""The numbers behind an impact, each with its source."""

from sage_core.bundle.model import Bundle, Row
from sage_core.contracts.errors import BadInput
from sage_core.contracts.impact import Assumption

# The models' constants, and the values for which their equations hold.
PARAM_RANGES: dict[str, tuple[float, float]] = {
    "tanker_speed_knots": (1, 40),
    "port_handling_days": (0, 30),
    "tank_minimum_share": (0, 1),
    "cavern_pipeline_nm": (0, 10_000),
    "escalation_days": (0, 730),
    "recovery_days": (1, 365),
    "length_log_sd": (0, 3),
    "tornado_swing_share": (0, 1),
    "world_supply_mbpd": (1, 1000),
    "world_offset_share": (0, 1),
    "world_spare_ramp_days": (0, 730),
    "world_shortfall_max_share": (0, 0.9),
    "world_release_mbpd": (0, 100),
    "world_release_stock_mbbl": (0, 100_000),
    "world_release_ramp_days": (0, 730),
    "price_adjustment_days": (0, 365),
    "supply_elasticity_low": (0, 5),
    "demand_elasticity_low": (-5, -0.01),
    "supply_elasticity_high": (0, 5),
    "demand_elasticity_high": (-5, -0.01),
    "gdp_pct_per_usd_bbl": (-1, 1),
    "inflation_pct_per_usd_bbl": (0, 1),
    "ario_inventory_days": (1, 3650),
    "ario_inventory_log_sd": (0, 3),
    "ario_psi": (0.01, 1),
    "ario_restock_days": (1, 3650),
    "ario_max_overproduction": (1, 3),
    "ario_overproduction_days": (1, 3650),
}


def check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise BadInput(f"{name} must be from {least:g} to {most:g}, not {value:g}")


def check_params(bundle: Bundle, ranges: dict[str, tuple[float, float]] = PARAM_RANGES) -> None:
    for name, (least, most) in ranges.items():
        check_range(name, bundle.value(name), least, most)


def cite_param(bundle: Bundle, name: str) -> Assumption:
    param = bundle.params[name]
    citation = bundle.citations.get(param.source)
    borrowed = " This bundle lacks it, so the shipped bundle's is used." if param.borrowed else ""
    return Assumption(
        name=name,
        value=param.value,
        unit=param.unit,
        tier=param.tier,
        source=citation.label if citation else param.source,
        url=citation.url if citation else None,
        note=(param.notes + borrowed).strip(),
    )


class Assumed:
    """Collects what had to be assumed while a bundle is read."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._by_name: dict[str, Assumption] = {}

    def note(self, name: str, value: float | str, unit: str, note: str) -> None:
        source = "Assumed, since the bundle does not say"
        self._by_name[name] = Assumption(
            name=name, value=value, unit=unit, tier="estimated", source=source, note=note
        )

    def param(self, name: str) -> float:
        """A parameter that stands in for a missing fact."""
        self._by_name[name] = cite_param(self._bundle, name)
        return self._bundle.value(name)

    def stated(self, name: str) -> float | None:
        """A parameter that describes this importer, so that another bundle's would be wrong."""
        param = self._bundle.params.get(name)
        return None if param is None or param.borrowed else self.param(name)

    def cell(self, row: Row, column: str, default: float, rule: str) -> float:
        """A cell, or `default` with the rule that gave it."""
        if column not in row.cells:
            self.note(column, rule, "", f"Where {row.file} gives no {column}.")
        return float(row.get(column, default))

    def cell_or_param(self, row: Row, column: str, param: str) -> float:
        return float(row[column]) if column in row.cells else self.param(param)

    def listed(self) -> tuple[Assumption, ...]:
        return tuple(self._by_name.values())
