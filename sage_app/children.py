"""Dagster and the AIS collector, each in a process that stops when `sage up` does, even if that is killed."""

import multiprocessing
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

import psutil

from sage_app.output import note
from sage_core.contracts.errors import SageError
from sage_core.contracts.home import Home

LOOPBACK = "127.0.0.1"
# A sensor imports the inbox, and a large file takes longer than Dagster's 60 s.
_SENSOR_TIMEOUT_SECONDS = 900
_DAGSTER_STOPS_WITHIN_SECONDS = 30
_NO_ADVICE_TO_USE_DG = "ignore:Function `dev_command` is superseded"

# Runs until the event is set.
Service = Callable[[threading.Event], None]
# Raises SageError once its service has failed.
Check = Callable[[], None]


def _run(service: Service, parent: Connection) -> None:
    os.setpgrp()  # or Ctrl-C would interrupt every run and server at once, each with its traceback
    stop = threading.Event()

    def stop_with_parent() -> None:
        parent.poll(None)
        stop.set()

    threading.Thread(target=stop_with_parent, daemon=True).start()
    try:
        service(stop)
    except SageError as failure:
        note(f"sage: {failure}")
        sys.exit(1)


@contextmanager
def child(name: str, service: Service) -> Iterator[Check]:
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    process = context.Process(target=_run, args=(service, theirs))
    process.start()

    def check() -> None:
        if process.exitcode:
            raise SageError(f"{name} stopped")

    try:
        yield check
    finally:
        ours.close()
        process.join()


def collect_ais(home: Home, stop: threading.Event) -> None:
    from sage_core.feeds.ais.collector import run_collector
    from sage_core.feeds.ais.settings import why_off
    from sage_resources.platform import Sage

    sage = Sage.from_environment(home)
    if reason := "this run is offline" if sage.offline else why_off(sage.inputs):
        note(f"The AIS collector is off: {reason}")
    else:
        run_collector(sage.inputs, stop)


def _end(process: psutil.Process) -> None:
    """Ask it to stop, then kill whatever it leaves behind, such as a run that is under way."""
    family = [process]
    with suppress(psutil.Error):
        family += process.children(recursive=True)
        process.terminate()
        process.wait(_DAGSTER_STOPS_WITHIN_SECONDS)
    for member in family:
        with suppress(psutil.Error):
            member.kill()


def _relay(lines: Iterable[str], stop: threading.Event) -> None:
    """While it shuts down, Dagster prints a traceback for each sensor that it catches mid-tick."""
    for line in lines:
        if not stop.is_set():
            sys.stderr.write(line)


def run_dagster(home: Home, port: int, stop: threading.Event) -> None:
    from sage_core.bundle.loader import find_bundle
    from sage_resources.instance import open_instance
    from sage_resources.runs import clear_up

    with open_instance(home) as instance:
        clear_up(instance, home)
    os.environ.setdefault("DAGSTER_SENSOR_GRPC_TIMEOUT_SECONDS", str(_SENSOR_TIMEOUT_SECONDS))
    os.environ["SAGE_HOME"] = str(home.root)
    if os.environ.get("SAGE_BUNDLE"):  # a relative path would mean another folder there
        os.environ["SAGE_BUNDLE"] = str(find_bundle())
    command = [
        "dev",
        "-m",
        "sage_assets.definitions",
        "-h",
        LOOPBACK,
        "-p",
        str(port),
        "--log-level",
        "warning",
    ]
    process = psutil.Popen(
        [sys.executable, "-W", _NO_ADVICE_TO_USE_DG, "-m", "dagster", *command],
        cwd=home.dagster,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    threading.Thread(target=_relay, args=(process.stdout, stop), daemon=True).start()
    try:
        while not stop.wait(0.2):
            if process.poll() is not None:
                raise SageError(f"Dagster ended with exit code {process.returncode}")
    finally:
        _end(process)
