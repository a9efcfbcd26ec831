"""The manual's commands and code, as they are printed there, and its links."""

import io
import re
import shlex
import shutil
import subprocess
from datetime import date
from pathlib import Path

import pytest
import typer

from sage_app.cli import app
from sage_core.contracts.home import Home
from tests import sanctions_files as ofac
from tests.api.served import Served
from tests.command import REAL_FEEDS, Command
from tests.manual import PAGES, ROOT, blocks, sage_command, settings_in, shell_lines
from tests.news_servers import event_line, gkg_line, news_lines, zipped
from tests.search.test_documents import pdf
from tests.waiting import eventually

# The publishers' files under the names that the manual gives them.
FILES = {
    "chokepoints.csv.gz": REAL_FEEDS["portwatch"][0],
    "brent_spot.csv": "prices/brent_spot_eia.csv",
    "closes.csv": "prices/brent_spot_eia.csv",
    "ovx.csv": "prices/ovx_fred.csv",
    "gdelt_chokepoint_volume.csv": REAL_FEEDS["news-volume"][0],
    "artlist.json": "gdelt/doc_api/artlist_2026-01.json",
}
HEADLINE = b"title,date,source\nVadinar cuts its Hormuz intake to about 25%,2026-03-04,reuters.com\n"
# The start of each line that no test runs as printed, and why.
NOT_RUN = {
    "make demo": "is `make setup`, which CI runs, then `sage demo`, which tests/install runs",
    "make test": "CI runs these",
    "make neo4j": "CI runs these",
    "make retrain": "trains for minutes; `make test-train` trains a small model",
    "source .venv/": "changes only the shell",
    "set -a": "changes only the shell",
    "cd deploy": "changes only the shell",
    "export SAGE_HOME": "changes only the shell",
    "export SAGE_API_TOKEN": "changes only the shell",
    "deploy/servers/start": "tests/cluster runs it, with a folder and ports of its own",
    "(umask 077; ./passwords": "writes into the checkout; test_compose reads the script's output",
    "docker compose": "needs Docker",
    "sage up --host 0.0.0.0": "listens beyond loopback",
    'curl -H "Authorization': "needs that server, and a name for it",
    "python -m bundles.derive": "rewrites the shipped bundle",
    "llama-server": "needs llama.cpp and a model",
    "SAGE_MODEL=openai:local": "needs that server",
}
# These run in the tests that have the servers or the home that they need.
RUN_ELSEWHERE = [
    sage_command(command)[2]
    for test in ROOT.glob("tests/*/*.py")
    for command in re.findall(r'\bprinted\("(sage .*?)"\)', test.read_text())
]


def write_examples(data):
    """The files that the manual names, in the current folder."""
    for name, source in FILES.items():
        shutil.copyfile(data / source, name)
    shutil.copytree(ROOT / "bundles/india-energy-2026.context", "bundles/india-energy-2026.context")
    firms, ship, stamp = ofac.crowd(), ofac.ship(77, "NIGHT HERON", "9191711"), "20240105101500"
    made = {
        "headlines.csv": HEADLINE,
        f"{stamp}.export.CSV.zip": zipped(news_lines(event_line, stamp, 20, 3)),
        f"{stamp}.gkg.csv.zip": zipped(news_lines(gkg_line, stamp, 20, 3)),
        "SDN.CSV": ofac.sdn_csv(firms),
        "ALT.CSV": b'1000,1,"aka","FIRST HOUSE",-0- \r\n',
        "ADD.CSV": b'1000,1,-0- ,"Tehran","Iran",-0- \r\n',
        "SDN_COMMENTS.CSV": b'1000,"The end of a long remark."\r\n',
        "SDN.XML": ofac.sdn_xml([*firms, ship], date(2024, 1, 12)),
        "weekly-note.pdf": pdf("The second berth at Paradip is being dredged."),
        "mine.yaml": blocks(ROOT / "docs/search.md", "yaml")[0].encode(),
    }
    for name, content in made.items():
        Path(name).write_bytes(content)


def with_real_ids(sage, word):
    if word.startswith("proposal_"):
        return sage("review", "list", "--status", "all")[0]["proposal_id"][: len(word)]
    if what_if := re.match(r"hormuz-\d+d", word):
        return next(
            each["scenario_id"] for each in sage("briefs") if re.match(what_if[0], each["scenario_id"])
        )
    if word.startswith("3f9a"):
        return word.replace("3f9a", sage("chat", "--list")[0]["conversation_id"][:4])
    return word


def run_sage(sage, line, monkeypatch):
    typed, settings, words = sage_command(line.replace("~", str(Path.cwd())))
    if words in RUN_ELSEWHERE:
        return
    words = [with_real_ids(sage, word) for word in words]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
    outcome = Command(settings.pop("SAGE_HOME", sage.home), **sage.env, **settings).run(*words)
    assert outcome.code == 0, (line, outcome.err)


def run_curl(sage, lines):
    with Served(Home.open(sage.home)) as api:
        for line in lines:
            words = shlex.split(line.replace("localhost:8000", api.url))
            subprocess.run([*words, "--fail", "--noproxy", "*"], check=True, capture_output=True)
        eventually(lambda: api("sandbox")["items"][0]["state"] in ("done", "failed"))
        assert [run["state"] for run in api("sandbox")["items"]] == ["done"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_exists(page):
    for _, _, words in filter(None, map(sage_command, shell_lines(page))):
        command = typer.main.get_command(app)
        while words and words[0] in getattr(command, "commands", {}):
            command = command.commands[words.pop(0)]
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert command.name and {word for word in words if word.startswith("--")} <= known, words


def test_no_command_hides_in_a_plain_block_and_no_excuse_is_stale():
    for page in PAGES:
        fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
        assert not [text for language, text in fenced if language != "sh" and re.match("sage |make ", text)]
    lines = [line for page in PAGES for line in shell_lines(page)]
    assert not [start for start in NOT_RUN if not any(line.startswith(start) for line in lines)]


def test_the_commands_run_from_the_readme_on(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_examples(data)
    sage = Command(tmp_path / "home", SAGE_HTTP_WAIT_SCALE="0")
    sage("import", "headlines", "headlines.csv")
    # The publishers on loopback have nothing, so the files come first.
    lines = sorted(shell_lines(PAGES[0]), key=lambda line: not line.startswith("sage import"))
    lines += [line for page in PAGES[1:] for line in shell_lines(page)]
    lines = [line for line in lines if not line.startswith(tuple(NOT_RUN))]
    requests = [line for line in lines if line.startswith("curl ")]
    for line in lines:
        if line.startswith("export "):
            settings = settings_in(line.removeprefix("export "))
            checks = {each["name"]: each for each in Command(sage.home, **settings)("doctor")["checks"]}
            assert checks["language models"]["state"] == "ok", line
        elif line not in requests:
            assert sage_command(line), f"run `{line}`, or say in NOT_RUN why not"
            run_sage(sage, line, monkeypatch)
    run_curl(sage, requests)
    (model,) = blocks(ROOT / "docs/architecture.md", "sql")
    assert sage("sql", model)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_examples_run(page, capsys):
    for block in blocks(page, "python"):
        exec(block, {})
        assert re.search(r"\d", capsys.readouterr().out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
