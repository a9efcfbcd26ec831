"""What is missing or misconfigured, and how to mend it. It asks no publisher and no model."""

import difflib
import importlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import ValidationError
from pydantic_settings import BaseSettings

from sage_core.bundle.loader import load_bundle
from sage_core.contracts.cluster.settings import BROKER, BUCKET, DATABASE
from sage_core.contracts.errors import SageError
from sage_core.contracts.home import Home
from sage_core.lake.inputs import Inputs

# Eight years of daily feeds take about half of this.
_LOW_DISK_BYTES = 2**30
_PLAIN_SETTINGS = (
    "SAGE_HOME",
    "SAGE_BUNDLE",
    "SAGE_OFFLINE",
    "SAGE_API_TOKEN",
    "SAGE_TWIN_URL",
    DATABASE,
    BUCKET,
    BROKER,
)


@dataclass(frozen=True)
class Check:
    name: str
    state: Literal["ok", "off", "warning", "fault"]  # `off` is an option that is not in use
    detail: str
    mend: str = ""


def _settings_classes(base: type[BaseSettings] = BaseSettings) -> Iterator[type[BaseSettings]]:
    for child in base.__subclasses__():
        if child.model_config.get("env_prefix") == "SAGE_":
            yield child
        yield from _settings_classes(child)


def _settings() -> Iterator[Check]:
    from sage_core.feeds.feed import setting_faults

    # Each module declares its own settings.
    for module in ("sage_assets.build", "sage_core.knowledge.language.settings"):
        importlib.import_module(module)
    classes = list(_settings_classes())
    known = {*_PLAIN_SETTINGS, *(f"SAGE_{name.upper()}" for each in classes for name in each.model_fields)}
    found = []
    for name in sorted(os.environ.keys() - known):
        meant = difflib.get_close_matches(name.upper(), known, 1, cutoff=0.85)
        if meant and name.upper().startswith("SAGE"):
            found.append(
                Check("settings", "warning", f"SAGE does not read {name}", f"Did you mean {meant[0]}?")
            )
    for each in classes:
        try:
            each()
        except ValidationError as error:
            found += [
                Check("settings", "fault", fault, "Correct it or unset it.")
                for fault in setting_faults(error)
            ]
    yield from dict.fromkeys(found) or [Check("settings", "ok", "all are well formed")]


def _servers() -> Iterator[Check]:
    from sage_resources.cluster_checks import check_servers

    servers = check_servers()
    for server in servers:
        yield Check(server.name, "ok" if server.ok else "fault", server.detail, server.mend)
    if not servers:
        yield Check("cluster", "off", "this is a single machine")


def _home() -> Iterator[Check]:
    home = Home.open()
    tempfile.TemporaryFile(dir=home.root).close()
    free = shutil.disk_usage(home.root).free
    room = f"{home.root}, with {free / 2**30:.1f} GB free"
    if free < _LOW_DISK_BYTES:
        yield Check("home", "warning", room, "Free some disk, or move SAGE_HOME to a larger one.")
    else:
        yield Check("home", "ok", room)


def _bundle() -> Iterator[Check]:
    bundle = load_bundle()
    yield Check("bundle", "ok", f"{bundle.bundle_id}, in {bundle.path}")


def _ledger() -> Iterator[Check]:
    from sage_core.knowledge.ledger import Ledger

    confirmed = Ledger(Home.open()).briefs("confirmed")
    yield Check("ledger", "ok", f"it opens; confirmed briefs: {len(confirmed)}")


def _days() -> Iterator[Check]:
    from sage_core.risk.staleness import as_ranges, materialised_versions, stale_days

    inputs = Inputs(Home.open(), load_bundle())
    if not (made := as_ranges(materialised_versions(inputs.home))):
        yield Check("days", "off", "no day is scored yet", "Run `sage backfill WINDOW`, or `sage up`.")
    elif stale := as_ranges(stale_days(inputs)):
        mend = f"Run `sage backfill --from {stale[0].first} --to {stale[-1].last}`, or leave it to `sage up`."
        yield Check("days", "warning", f"newer inputs have made {stale[0]} stale", mend)
    else:
        yield Check("days", "ok", "; ".join(map(str, made)))


def _dagster() -> Iterator[Check]:
    import dagster as dg

    from sage_resources.instance import open_instance

    with open_instance(Home.open()) as instance:
        yield Check("dagster", "ok", f"{dg.__version__}; runs on record: {instance.get_runs_count()}")


def _embeddings() -> Iterator[Check]:
    from sage_core.signals.embedding import missing_files, model_folder

    if missing_files():
        detail = f"not in {model_folder()}, so headlines wait and search is by words alone"
        yield Check("embedding model", "warning", detail, "Run `sage prepare` with a network.")
    else:
        yield Check("embedding model", "ok", str(model_folder()))


def _twin() -> Iterator[Check]:
    from sage_app.api.site import DIST

    if (DIST / "index.html").exists():
        yield Check("twin", "ok", "it is built")
    else:
        mend = "Install Node 20.19 or later, then run `make twin` in a checkout, or install SAGE again."
        yield Check("twin", "warning", "it is not built, so `sage up` has no map", mend)


def _ais() -> Iterator[Check]:
    from sage_core.feeds.ais.settings import why_off

    reason = why_off(Inputs(Home.open(), load_bundle()))
    yield Check("live AIS", "off" if reason else "ok", reason or "a key is set")


def _language_models() -> Iterator[Check]:
    from sage_core.knowledge.language.settings import LanguageSettings, Role

    settings = LanguageSettings.read()
    chosen = [
        f"{role}: {choice.provider} {choice.name}".strip()
        for role in get_args(Role)
        for choice in settings.choices(role)
    ]
    yield Check("language models", "ok" if chosen else "off", "; ".join(chosen) or "SAGE_MODEL is not set")


def _neo4j() -> Iterator[Check]:
    if not os.environ.get("NEO4J_URI"):
        yield Check("neo4j", "off", "NEO4J_URI is not set")
        return
    from sage_core.knowledge.cypher import configured_graph
    from sage_core.knowledge.graph import graph_session

    with graph_session(configured_graph()):
        yield Check("neo4j", "ok", "it answers")


# Each check, what to do if it raises, and the checks that it cannot run without.
_CHECKS: dict[str, tuple[Callable[[], Iterator[Check]], str, set[str]]] = {
    "settings": (_settings, "Correct it or unset it.", set()),
    "cluster": (_servers, "Correct the setting.", set()),
    "home": (_home, "Set SAGE_HOME to a folder that you can write to.", {"cluster"}),
    "bundle": (_bundle, "Mend the bundle, or unset SAGE_BUNDLE.", set()),
    "ledger": (_ledger, "Run `sage rebuild`, or restore a backup.", {"home"}),
    "days": (_days, "Run `sage verify`.", {"home", "bundle", "settings"}),
    "dagster": (_dagster, "Mend dagster/dagster.yaml in the home, or delete it for the defaults.", {"home"}),
    "embedding model": (_embeddings, "", {"settings"}),
    "twin": (_twin, "", set()),
    "live AIS": (_ais, "Correct the setting.", {"home", "bundle", "settings"}),
    "language models": (_language_models, "Correct the setting, or unset it.", {"settings"}),
    "neo4j": (_neo4j, "Start the server, or correct or unset the NEO4J_ settings.", set()),
}


def diagnose() -> list[Check]:
    checks: list[Check] = []
    failed: set[str] = set()
    for name, (check, mend, needs) in _CHECKS.items():
        if needs & failed:
            failed.add(name)
            continue
        try:
            found = list(check())
        except (SageError, OSError) as error:
            found = [Check(name, "fault", str(error), mend)]
        except Exception as error:  # one broken part must not hide the others
            found = [Check(name, "fault", f"{type(error).__name__}: {error}".splitlines()[0], mend)]
        if any(each.state == "fault" for each in found):
            failed.add(name)
        checks += found
    return checks
