"""SAGE as a user installs it: into a clean environment, far from the checkout."""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import httpx
import pytest

from tests.daemon import Daemon
from tests.manual import printed

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def run(*command, cwd, **env):
    clean = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(command, cwd=cwd, env=clean | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def wheel(folder):
    run(UV, "build", "--quiet", "--out-dir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl")), os.environ["PATH"]


def git_url_without_node(folder):
    run(UV, "build", "--quiet", "--sdist", "--out-dir", folder, ROOT, cwd=folder)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as sources:
        sources.extractall(folder / "clone", filter="data")
    (clone,) = (folder / "clone").iterdir()
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for step in (("init",), ("add", "."), (*author, "commit", "--message", "Sources")):
        run("git", *step, cwd=clone)
    (programs := folder / "bin").mkdir()
    found = {file.name: file for each in reversed(os.get_exec_path()) for file in Path(each).glob("*")}
    for name in found.keys() - {"node", "npm", "npx"}:
        (programs / name).symlink_to(found[name])
    return f"git+{clone.as_uri()}", str(programs)


@pytest.mark.parametrize(("source", "has_twin"), [(wheel, True), (git_url_without_node, False)])
def test_the_demo_and_both_pages_work(source, has_twin, tmp_path):
    requirement, path = source(tmp_path)
    run(UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    pinned = ("--constraints", ROOT / "requirements.lock")
    run(UV, "pip", "install", "--python", "env", *pinned, requirement, cwd=tmp_path, PATH=path)
    sage, home = tmp_path / "env" / "bin" / "sage", tmp_path / "home"
    # Without bytecode every process would compile Dagster again.
    env = {"SAGE_HOME": str(home), "PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": ""}

    brief = json.loads(run(sage, "demo", "--json", cwd=tmp_path, **env))
    assert brief["status"] == "confirmed" and brief["procurement"]["cargoes"]
    found = {
        each["name"]: each
        for each in json.loads(run(sage, "doctor", "--json", cwd=tmp_path, **env))["checks"]
    }
    assert (found["twin"]["state"] == "ok") == has_twin

    # The two ways to open the exercise.
    if has_twin:
        daemon = Daemon(home, *printed("sage up --demo")[1:], env=env)
    else:
        daemon = Daemon(tmp_path / "home-demo", *printed("sage up --offline")[1:], env=env)
    daemon.command[0] = sage
    with daemon:
        page = httpx.get(daemon.twin_url, trust_env=False, timeout=60).text
        assert ("<script" in page, "Node" in page) == (has_twin, not has_twin)
        assert httpx.get(f"{daemon.twin_url}/api/health", trust_env=False, timeout=60).status_code == 200
        assert "SUCCESS" in {each["status"] for each in daemon.runs()}
