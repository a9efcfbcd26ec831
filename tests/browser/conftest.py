import csv
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from sage_app.api.site import DIST
from tests.ais.seas import START, as_csv, fleet
from tests.browser.chromium import LAPTOP, MISSING, PATIENCE_MS, chromium, find_chromium
from tests.browser.planted import CLAIMS, DARK_DAY, MARKUP, MARKUP_DAY
from tests.browser.server import TwinServer, real_closure

# Drawing the map in software is slow, so only the tests that look at it have WebGL.
NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null"

expect.set_options(timeout=PATIENCE_MS)


def planted_files(folder):
    headlines, ais = folder / "headlines.csv", folder / "ais.csv"
    with headlines.open("w", newline="", encoding="utf-8") as file:
        rows = [(f"{MARKUP_DAY}T23:58:00Z", MARKUP, "javascript:alert(1)", "<i>outlet</i>")]
        rows += [
            ("2026-04-02", claim, f"https://example.org/{n}", "example.org") for n, claim in enumerate(CLAIMS)
        ]
        csv.writer(file).writerows([("date", "title", "url", "outlet"), *rows])
    later = datetime.fromisoformat(DARK_DAY).replace(tzinfo=UTC) - START
    going_dark = fleet(range(10), 0, 20) + fleet(range(10, 14), 0, 10)
    ais.write_text(as_csv((ship, time + later, *place) for ship, time, *place in going_dark))
    return {"headlines": headlines, "ais": ais}


@pytest.fixture(scope="session")
def installed():
    if not find_chromium():
        pytest.skip(MISSING)
    if not (DIST / "index.html").is_file():
        pytest.skip("the twin is not built; run `make twin`")


@pytest.fixture(scope="session")
def closure(installed, data, embedding_model, tmp_path_factory):
    """The real backfill, with a few made-up headlines and ships."""
    folder = tmp_path_factory.mktemp("twin")
    return real_closure(folder / "home", data, **planted_files(folder))


@pytest.fixture(scope="session")
def server(closure):
    with TwinServer(closure.home) as running:
        yield running


# Not for the session: Playwright's event loop would keep other tests from starting their own.
@pytest.fixture(scope="module")
def browser(installed):
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails on a console error, an alert, or a request to anywhere else."""
    faults = []

    def open_page(origin, query="", *, webgl=False, expected_error=None):
        def logged(message):
            if message.type == "error" and not (expected_error and expected_error in message.text.lower()):
                faults.append(message.text)

        def elsewhere(url):
            return not url.replace("ws", "http", url.startswith("ws")).startswith(f"{origin}/")

        page = context.new_page()
        page.on("console", logged)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("websocket", lambda socket: elsewhere(socket.url) and faults.append(socket.url))
        page.route(elsewhere, lambda route: (faults.append(route.request.url), route.abort()))
        if not webgl:
            page.add_init_script(NO_WEBGL)
        page.goto(f"{origin}/?{query}")
        return page

    with browser.new_context(viewport=LAPTOP, locale="en-GB") as context:
        context.set_default_timeout(PATIENCE_MS)
        yield open_page
    assert not faults
