"""What the archive says happened during a window, by its latest word, for the hindcast."""

from collections import defaultdict
from datetime import date

from sage_core.bundle.registry import Registry
from sage_core.contracts.days import DayRange
from sage_core.contracts.hindcast import Observed
from sage_core.feeds.history import history
from sage_core.lake.engine import connect
from sage_core.lake.inputs import Inputs

# Vintages are never mixed: a corridor takes the newest of those that cover most of the window.
_TRAFFIC = """
    WITH during AS (FROM transits WHERE day BETWEEN $first AND $last AND n_tanker IS NOT NULL),
    best AS (
        SELECT portwatch_id, vintage_id FROM during GROUP BY portwatch_id, vintage_id, published_at
        QUALIFY row_number() OVER (PARTITION BY portwatch_id ORDER BY count(*) DESC, published_at DESC) = 1
    )
    SELECT portwatch_id, day, n_tanker / nullif(avg(n_tanker) OVER (PARTITION BY portwatch_id), 0)
    FROM during JOIN best USING (portwatch_id, vintage_id)
"""
# Spot and futures are never spliced. Spot is what cargoes cost, so it is preferred.
_BRENT = """
    SELECT day, arg_max(close, revision) FROM closes
    WHERE series LIKE 'brent%' AND day BETWEEN $first::DATE - 7 AND $last
    GROUP BY series, day QUALIFY series = max(series) OVER ()
"""


def observations(inputs: Inputs, days: DayRange) -> Observed:
    registry, bounds = Registry(inputs.bundle), {"first": days.first, "last": days.last}
    traffic: dict[str, dict[date, float | None]] = defaultdict(dict)
    with connect() as connection:
        connection.register("transits", history(inputs, "portwatch"))
        connection.register("closes", history(inputs, "prices"))
        for portwatch_id, day, share in connection.execute(_TRAFFIC, bounds).fetchall():
            if corridor := registry.by_portwatch_id(portwatch_id):
                traffic[corridor.entity_id][day] = share
        return Observed(
            traffic_share=traffic, brent_usd_bbl=dict(connection.execute(_BRENT, bounds).fetchall())
        )
