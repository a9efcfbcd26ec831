"""The manual's pages and examples, for the tests that run them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_SAGE_LINE = re.compile(r"(?:printf '(.*)' \| )?((?:\w+=\S+ )*)sage (.*?)(?: &)?")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def shell_lines(page):
    """Without their comments."""
    return [re.sub(r"\s+# .*", "", line) for block in blocks(page, "sh") for line in block.splitlines()]


def settings_in(words):
    return dict(each.split("=", 1) for each in words.split())


def sage_command(line):
    """What is piped in, the variables set, and the words after `sage`. None for another program."""
    if parts := _SAGE_LINE.fullmatch(line):
        return (parts[1] or "").replace(r"\n", "\n"), settings_in(parts[2]), shlex.split(parts[3])
    return None


def printed(command):
    """The words of a command that the manual must print. The calling test runs it in test_manual's place."""
    _, _, words = sage_command(command)
    lines = [line for page in PAGES for line in shell_lines(page)]
    assert words in [each[2] for each in map(sage_command, lines) if each], f"the manual lacks `{command}`"
    return words
