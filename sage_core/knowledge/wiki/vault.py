"""Writing pages to disk without losing a word that a person wrote."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from sage_core.contracts.home import SHIPPED, Home, locked, remove, replacing
from sage_core.contracts.writes import note_write
from sage_core.knowledge.wiki import history
from sage_core.knowledge.wiki.notes import Page, compose, joined

# Where each shipped settings file goes. They are copied once, and are the user's from then on.
_SETTINGS = {
    "app.json": ".obsidian/app.json",
    "graph.json": ".obsidian/graph.json",
    "gitignore": ".gitignore",
}


def lock(home: Home) -> AbstractContextManager[object]:
    return locked(home.root / "wiki.lock")


def read_text(file: Path) -> str:
    """Empty if there is no file. Bytes that are not UTF-8 pass through unchanged."""
    try:
        return file.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except FileNotFoundError:
        return ""


def save_text(file: Path, content: str) -> None:
    with replacing(file) as scratch:
        scratch.write_bytes(content.encode(errors="surrogateescape"))


def install_settings(vault: Path) -> None:
    for name, target in _SETTINGS.items():
        if not (vault / target).exists():
            save_text(vault / target, read_text(SHIPPED / "wiki" / "settings" / name))


def live_paths(vault: Path) -> Iterator[str]:
    for name in history.vault_files(vault):
        if name.endswith(".md") and not name.startswith(("sandbox/", ".")):
            yield name.removesuffix(".md")


def generated_pages(home: Home) -> dict[str, Page]:
    with lock(home):
        pages = {
            path: Page.parse(path, read_text(home.wiki / f"{path}.md")) for path in live_paths(home.wiki)
        }
    return {path: page for path, page in pages.items() if page.seal}


def as_generated(vault: Path, path: str, page: Page) -> str | None:
    """The text that an edited page had when SAGE wrote it, even if the person has committed since."""
    versions = (Page.parse(path, content) for content in history.past_versions(vault, f"{path}.md"))
    return next((old.body for old in versions if old.intact and page.seal in (None, old.seal)), None)


def _all_notes(vault: Path, path: str, content: str, generated: str = "") -> str:
    """All that a person wrote on a page. If git cannot say what SAGE wrote, more is kept, never less."""
    page = Page.parse(path, content)
    if page.intact or not content:
        return page.notes
    before = as_generated(vault, path, page) or (generated if page.seal else "")
    return joined(page.notes, page.typed_over(before))


def write_page(vault: Path, path: str, generated: str, recovered: Path | None = None) -> bool:
    file = vault / f"{path}.md"
    before = read_text(file)
    notes = _all_notes(vault, path, before, generated)
    after = compose(path, generated, joined(notes, read_text(recovered)) if recovered else notes)
    if after != before:
        save_text(file, after)
    if recovered:
        remove(recovered)
    return after != before


def retire_page(vault: Path, path: str) -> bool:
    """Remove a page that the ledger no longer has, unless it is a person's own."""
    file = vault / f"{path}.md"
    content = read_text(file)
    if Page.parse(path, content).seal is None:
        return False
    if (notes := _all_notes(vault, path, content)).strip():
        kept = vault / "recovered" / file.name
        save_text(kept, joined(read_text(kept), notes))
    remove(file)
    note_write("file", file)
    return True
