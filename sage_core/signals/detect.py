"""Every detector, run over the archive."""

from sage_core.contracts.days import DayRange
from sage_core.contracts.signal import NormalizedSignal, by_arrival
from sage_core.feeds.history import history
from sage_core.lake.inputs import Inputs
from sage_core.signals.ais import detect as ais
from sage_core.signals.designations import designations
from sage_core.signals.news import detect as news
from sage_core.signals.news_volume import news_readings, news_surges
from sage_core.signals.prices import price_signals
from sage_core.signals.sanctions import detect as sanctions
from sage_core.signals.traffic import traffic_drops, traffic_readings


def detect_signals(inputs: Inputs, days: DayRange) -> list[NormalizedSignal]:
    """The signals that became available in `days`, in that order."""
    bundle = inputs.bundle
    signals = [
        *traffic_drops(traffic_readings(history(inputs, "portwatch"), bundle), bundle, days),
        *news_surges(news_readings(history(inputs, "news-volume"), bundle), bundle, days),
        *price_signals(history(inputs, "prices"), bundle, days),
        *designations(bundle, days),
        *ais.detect(inputs, days),
        *news.detect(inputs, days),
        *sanctions.detect(inputs, days),
    ]
    return by_arrival(signals)
