"""Episodes with no language model."""

from datetime import date

import pytest

from sage_core.bundle.loader import load_bundle
from sage_core.contracts.days import FIRST_DAY, DayRange, end_of
from sage_core.impact.exposure import barrel_paths
from sage_core.knowledge.synthesis.entities import entity_episodes
from sage_core.knowledge.synthesis.listings import listing_episodes
from sage_core.knowledge.synthesis.measurements import measurement_episodes
from sage_core.risk.passages import RiskHistory
from sage_core.risk.replay import replay
from sage_core.risk.rows import risk_rows
from sage_core.signals.detect import detect_signals
from sage_core.signals.triage import triage
from tests import sanctions_files as files
from tests.language.reports import ATTACK, march, publish, told, written
from tests.risk import world
from tests.sanctions.desk import Desk

STORY = [
    (1, ATTACK),
    (2, "Missile hits oil tanker in the Strait of Hormuz, setting it ablaze"),
    (3, "Oil tanker struck by missile in Strait of Hormuz, 14 crew missing"),
    (4, "Iran denies oil tanker was struck by missile in Strait of Hormuz"),
    (20, "Missile strikes an oil tanker in Strait of Hormuz"),
]


def test_a_report_is_set_against_those_before_it(inputs):
    publish(inputs, *STORY)
    episodes, signals = written(inputs), told(inputs, march(1, 31))
    assert [each.verdict for each in episodes] == ["new", "confirms", "updates", "contradicts", "new"]
    assert episodes[0].text == f'On 1 March 2026, paper1.example reported: "{ATTACK}".'
    assert episodes[1].cites == (signals[1].signal_id, signals[0].signal_id)
    assert "at odds" in episodes[3].text
    assert [each.available_at for each in episodes] == [signal.available_at for signal in signals]


def test_later_reports_and_the_order_of_runs_change_nothing(inputs):
    publish(inputs, *STORY[:2])
    early = written(inputs)
    publish(inputs, *STORY[2:])
    singly = [episode for day, _ in reversed(STORY) for episode in written(inputs, march(day))]
    assert written(inputs) == singly[::-1]
    assert written(inputs)[:2] == early


def test_a_like_report_about_somewhere_else_is_new(inputs):
    publish(inputs, (1, ATTACK), (2, "Oil tanker struck by missile in Strait of Malacca"))
    assert [each.verdict for each in written(inputs)] == ["new", "new"]


def test_numbered_incidents_are_told_apart_by_number(inputs):
    rows = [(1, "4", "A vessel was hit."), (2, "5", "A vessel was hit."), (3, "4", "The crew is safe.")]
    columns = ("date", "incident_id", "details", "title", "location")
    publish(inputs, *[(*row, "Attack", "Strait of Hormuz") for row in rows], columns=columns)
    first, second, third = written(inputs)
    assert (second.verdict, third.verdict, third.cites[1]) == ("new", "updates", first.cites[0])


def test_noise_makes_no_episode(inputs):
    publish(inputs, (1, "Ten easy recipes for a spring picnic"))
    assert told(inputs, march(1)) and not written(inputs)


@pytest.fixture(scope="module")
def closure(tmp_path_factory, bundle):
    """Hormuz shuts on day 140, which PortWatch publishes on day 147."""
    inputs = Desk(tmp_path_factory.mktemp("closure"), bundle).inputs
    world.load_traffic(inputs, {world.HORMUZ: [100] * 140 + [2] * 30})
    return inputs, RiskHistory(bundle, replay(inputs, world.day(175)))


def risk_episodes(inputs, history, days):
    return list(history.episodes(risk_rows(inputs, history.by_day, days, barrel_paths(inputs.bundle))))


def test_a_closure_gives_a_few_episodes_and_not_one_a_day(closure):
    episodes = risk_episodes(*closure, world.days(100, 175))
    titles = " | ".join(episode.title for episode in episodes)
    assert "Strait of Hormuz: risk rose to" in titles and "Strait of Hormuz: closed" in titles
    assert any("crude supply of" in episode.text and "Iraq" in episode.text for episode in episodes)
    assert len(episodes) < 8 and min(each.available_at for each in episodes).date() == world.day(147)
    singly = [each for n in range(140, 176) for each in risk_episodes(*closure, world.days(n, n))]
    assert sorted(singly, key=str) == sorted(episodes, key=str)


def test_the_background_to_a_report_is_the_risk_of_the_day_before(closure):
    _, history = closure
    assert "calm band" in history.standing(world.HORMUZ, world.day(147))
    assert "calm band" not in history.standing(world.HORMUZ, world.day(148))
    assert history.standing(world.MALACCA, world.day(148)) is None


def test_a_week_of_counts_is_one_episode_that_cites_each_day(closure):
    inputs, _ = closure
    drops = triage(inputs, detect_signals(inputs, world.days(154, 154)))
    (episode,) = measurement_episodes(drops, inputs.bundle)
    assert len(drops) == 7 and set(episode.cites) == {drop.signal_id for drop in drops}
    assert "2 ships a day up to 2 June 2019, 2% of a normal 100" in episode.text


def test_a_listing_is_set_against_what_the_lists_said_before(tmp_path, bundle):
    desk, imo = Desk(tmp_path, bundle), "9218478"
    editions = {1: [files.ship(7, "AURORA", imo, flag="Iran")], 2: [files.ship(7, "BOREAL", imo)], 3: []}
    for month, ships in editions.items():
        desk.add(files.sdn_xml([*ships, *files.crowd()], date(2024, month, 1)))
    days = DayRange(date(2024, 1, 1), date(2024, 3, 1))
    episodes = listing_episodes(desk.inputs, days, triage(desk.inputs, desk.signals()))
    first, renamed, lifted = sorted((e for e in episodes if imo in e.text), key=lambda e: e.available_at)
    assert "AURORA" in first.text and "Iran" in first.text and "BOREAL" not in first.text
    assert (renamed.verdict, "known as AURORA" in renamed.text) == ("updates", True)
    assert "removed from" in lifted.text and "It had been on" in lifted.text


def test_every_entity_is_described_in_names_and_nothing_dated_is_known_early(bundle):
    episodes = list(entity_episodes(bundle))
    assert {episode.entity_ids[0] for episode in episodes} == set(bundle.entities)
    assert len({episode.episode_id for episode in episodes}) == len(episodes)
    assert not [episode.text for episode in episodes if "_" in episode.text or "{" in episode.text]
    by_title = {episode.title: episode for episode in episodes}
    ends = ("corridor_hormuz", "port_vadinar")
    (share,) = (e["throughput_share_pct"] for e in bundle.edges("FEEDS") if (e.src, e.dst) == ends)
    assert f"Strait of Hormuz ({share:.0%})" in by_title["Vadinar: chokepoints it depends on"].text
    assert "Iran: sanctions" in by_title and "Venezuela: sanctions" not in by_title  # 2018, and 2019-01-28
    assert max(episode.available_at for episode in episodes) <= end_of(FIRST_DAY)


def test_a_bundle_in_the_plain_format_is_described_too(data):
    (folder,) = (data / "bundles").iterdir()
    bundle = load_bundle(folder)
    episodes = list(entity_episodes(bundle))
    assert {episode.entity_ids[0] for episode in episodes} == set(bundle.entities)
    for event in bundle.nodes("GeoEvent"):
        known = min(each.available_at for each in episodes if event.entity_id in each.entity_ids)
        assert known.date() >= event["event_time"]
