"""A sensor for each feed. It decides when a poll is due; the poll itself is a run."""

from datetime import datetime, timedelta

import dagster as dg

from sage_core.contracts.days import now
from sage_core.feeds.ais.settings import why_off
from sage_core.feeds.attempts import last_attempt
from sage_core.feeds.feed import Feed
from sage_resources.partitions import PULL_TAG
from sage_resources.platform import Sage
from sage_resources.runs import unfinished_runs

FEED_TAG = "sage/feed"
# After a failure, a slow feed is tried again sooner than its usual interval.
_RETRY_WITHIN = timedelta(minutes=15)


def _last_fetch(sage: Sage, feed: Feed) -> str:
    attempt = last_attempt(sage.home, feed.name)
    if not attempt:
        return "Nothing fetched yet."
    return f"Last fetch at {attempt.at:%Y-%m-%d %H:%M} UTC: {attempt.outcome}. {attempt.reason}".strip()


def _why_not_poll(context: dg.SensorEvaluationContext, sage: Sage, feed: Feed) -> str | None:
    if not sage.may_fetch:
        return "This home is offline or an exercise, so nothing is fetched."
    if feed.poll_every is None:
        return (
            why_off(sage.inputs) or f"The collector in `sage up` streams this feed. {_last_fetch(sage, feed)}"
        )
    if unfinished_runs(context.instance, tags={FEED_TAG: feed.name}):
        return "The last poll is still running."
    attempt = last_attempt(sage.home, feed.name)
    failed = attempt is not None and attempt.outcome == "failed"
    wait = min(feed.poll_every, _RETRY_WITHIN) if failed else feed.poll_every
    if context.cursor and (due := datetime.fromisoformat(context.cursor) + wait) > now():
        return f"Next poll at {due:%H:%M} UTC. {_last_fetch(sage, feed)}"
    return None


def feed_sensor(feed: Feed, job_name: str) -> dg.SensorDefinition:
    how = f"Polls every {feed.poll_every}" if feed.poll_every else "Reports on the stream from"

    @dg.sensor(
        name=f"{feed.name.replace('-', '_')}_sensor",
        job_name=job_name,
        minimum_interval_seconds=30,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description=f"{how} {feed.publisher}. The cursor is the last poll's time; clear it to poll now.",
    )
    def sensor(context: dg.SensorEvaluationContext, sage: Sage) -> dg.SensorResult | dg.SkipReason:
        if reason := _why_not_poll(context, sage, feed):
            return dg.SkipReason(reason)
        moment = now()
        request = dg.RunRequest(
            run_key=moment.isoformat(),
            partition_key=str(moment.date()),
            asset_selection=[dg.AssetKey(feed.table.name)],
            tags={PULL_TAG: "live", FEED_TAG: feed.name},
        )
        return dg.SensorResult([request], cursor=moment.isoformat())

    return sensor
