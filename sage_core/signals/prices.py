"""Price shocks, regime changes and market stress, each as it was known at the end of a day."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.compute as pc

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import FIRST_DAY, DayRange, end_of, start_of
from sage_core.contracts.ids import stable_id
from sage_core.contracts.signal import NormalizedSignal
from sage_core.feeds.missing_days import HISTORY
from sage_core.signals.price_track import OVX, Closes, Step, Track

# By series: what to call it and whom to credit.
_SERIES = {
    "brent_front": ("Brent futures", "Yahoo Finance"),
    "brent_spot": ("Brent spot", "US EIA"),
    "wti_front": ("WTI futures", "Yahoo Finance"),
    "wti_spot": ("WTI spot", "US EIA"),
    OVX: ("OVX", "Cboe"),
}
# Futures come first because spot arrives days late: a day then reads the same live and in hindsight.
_BRENT = ("brent_front", "brent_spot")


@dataclass(frozen=True)
class PriceDay:
    """The market as known at the end of `day`. Whatever is unknown or stale is None."""

    day: date
    brent_usd_bbl: float | None = None
    brent_series: str | None = None
    brent_age_days: int | None = None
    brent_over_normal: float | None = None
    ovx: float | None = None
    ovx_age_days: int | None = None
    change_probability: float | None = None
    stressed: bool | None = None
    stress: float | None = None  # 0 to 1: Brent above its normal in a fearful market
    available_at: datetime | None = None  # of the newest evidence


class _Market:
    """Every series, replayed in the order in which its closes and their revisions became known."""

    def __init__(self, closes: pa.Table, bundle: Bundle, days: DayRange, tracked: Sequence[str]) -> None:
        self._closes: dict[str, Closes] = {series: Closes() for series in _SERIES}
        self.tracks = {series: Track(series, self._closes, bundle) for series in tracked}
        # The replay starts on a fixed day, so older files change nothing.
        wanted = (pc.field("day") >= FIRST_DAY - HISTORY) & (pc.field("available_at") <= end_of(days.last))
        rows = closes.filter(wanted).sort_by([("available_at", "ascending"), ("revision", "ascending")])
        times = rows["available_at"].cast(pa.timestamp("us")).to_numpy().tolist()
        columns = (rows["series"].to_pylist(), rows["day"].to_numpy().tolist(), rows["close"].to_pylist())
        self._arrivals: dict[date, list[tuple[str, date, float, datetime]]] = defaultdict(list)
        for series, day, close, at in zip(*columns, times, strict=True):
            known_on = at.date() if at.date() >= days.first else date.min
            self._arrivals[known_on].append((series, day, close, at.replace(tzinfo=UTC)))
        self.learn(date.min)

    def learn(self, day: date) -> list[tuple[str, Step | None, Step]]:
        """Take in what became known on a day. Returns each such close's series, former step and new step."""
        arrivals = self._arrivals.pop(day, [])
        for series, of_day, close, available_at in arrivals:
            self._closes[series].learn(of_day, close, available_at)
        changed = {(series, of_day) for series, of_day, _, _ in arrivals}
        earliest = min((of_day for _, of_day in changed), default=date.max)
        results = []
        for series, track in self.tracks.items():
            dropped, taken = track.redo_from(earliest)
            former = {step.day: step for step in dropped}
            results += [(series, former.get(s.day), s) for s in taken if (series, s.day) in changed]
        return results


def _findings(step: Step | None, series: str, bundle: Bundle) -> Iterator[tuple[str, float, str]]:
    """Each kind of signal that a step earns, with its severity and summary."""
    if step is None or not step.previous_close:
        return
    name, change = _SERIES[series][0], step.close / step.previous_close - 1
    level = f"{step.close:.1f}" if series == OVX else f"${step.close:.2f}"
    moved = f"{'rose' if change > 0 else 'fell'} {abs(change):.1%} to {level}"
    if step.shock_multiple:
        severity = min(1.0, step.shock_multiple / bundle.value("price_shock_full_multiple"))
        yield "price_shock", severity, f"{name} {moved} on {step.day}."
    if step.regime_changed and (chance := step.change_probability):
        volatility = f"volatility {step.volatility_pct:.0f}% a year"
        yield (
            "regime_change",
            chance,
            f"{name} entered a new regime by {step.day} ({volatility}); it {moved}.",
        )


def _payload(step: Step, series: str) -> dict[str, object]:
    measures = {
        "change_pct": step.previous_close and 100 * (step.close / step.previous_close - 1),
        "change_probability": step.change_probability,
        "volatility_pct": step.volatility_pct,
    }
    rounded = {name: round(value, 3) for name, value in measures.items() if value is not None}
    return {"series": series, "day": str(step.day), "close": step.close, **rounded}


def price_signals(closes: pa.Table, bundle: Bundle, days: DayRange) -> list[NormalizedSignal]:
    """The signals that became available in `days`, from the rows of `core_prices__closes`."""
    market = _Market(closes, bundle, days, list(_SERIES))
    benchmarks = bundle.nodes("Benchmark")
    return [
        NormalizedSignal(
            signal_id=stable_id("signal", "price", kind, series, step.day, day),
            source="price",
            kind=kind,
            observed_at=start_of(step.day),
            available_at=step.available_at,
            entity_refs=tuple(node.entity_id for node in benchmarks if series in node.get("series", ())),
            summary=summary,
            severity=round(severity, 3),
            publisher=_SERIES[series][1],
            payload=_payload(step, series),
        )
        for day in days
        for series, former, step in market.learn(day)
        for kind, severity, summary in _findings(step, series, bundle)
        # A revision repeats no signal that the earlier value gave.
        if all(kind != given for given, _, _ in _findings(former, series, bundle))
    ]


def _share_of_way(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))


def _stress(step: Step, normal: float | None, volatility_pct: float, bundle: Bundle) -> float | None:
    """The geometric mean of the rise and the fear: a crash, or a quiet rally, is no fear for supply."""
    if normal is None or step.change_probability is None:
        return None
    rise = _share_of_way(step.close / normal - 1, 0, bundle.value("price_full_rise_share"))
    limits = bundle.value("price_calm_volatility_pct"), bundle.value("price_stressed_volatility_pct")
    return round(math.sqrt(rise * _share_of_way(volatility_pct, *limits)), 4)


def _price_day(market: _Market, bundle: Bundle, day: date) -> PriceDay:
    fresh = {
        series: track.steps[-1]
        for series, track in market.tracks.items()
        if track.steps and (day - track.steps[-1].day).days <= bundle.value("price_stale_days")
    }
    series = max((series for series in _BRENT if series in fresh), key=lambda s: fresh[s].day, default=None)
    brent, ovx = fresh[series] if series else None, fresh.get(OVX)
    volatilities = [ovx.close if ovx else None, brent.volatility_pct if brent else None]
    volatility = max(filter(None, volatilities), default=None)
    chance = brent.change_probability if brent else None
    normal = market.tracks[series].normal_price() if series else None
    return PriceDay(
        day=day,
        brent_usd_bbl=brent.close if brent else None,
        brent_series=series,
        brent_age_days=(day - brent.day).days if brent else None,
        brent_over_normal=brent.close / normal if brent and normal else None,
        ovx=ovx.close if ovx else None,
        ovx_age_days=(day - ovx.day).days if ovx else None,
        change_probability=None if chance is None else round(chance, 4),
        stressed=volatility >= bundle.value("price_stressed_volatility_pct") if volatility else None,
        stress=_stress(brent, normal, volatility, bundle) if brent and volatility else None,
        available_at=max((step.available_at for step in (brent, ovx) if step), default=None),
    )


def price_stress(closes: pa.Table, bundle: Bundle, days: DayRange) -> list[PriceDay]:
    """A row for each of `days`, from the rows of `core_prices__closes`."""
    market = _Market(closes, bundle, days, [*_BRENT, OVX])
    rows = []
    for day in days:
        market.learn(day)
        rows.append(_price_day(market, bundle, day))
    return rows
