"""A MkDocs hook that builds the site from pages that are written to be read in the repository.

MkDocs serves only `docs/`. Each file outside it that a page links to becomes a page under `repository/`, and the link
is pointed at that page. In `api.md`, each listed name is replaced by its docstring.
"""

import json
import posixpath
import re
import textwrap
from pathlib import Path

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
IMAGES = (".png", ".jpg", ".svg")
# Code is matched first, so that text in it which looks like a link is left alone.
CODE_OR_LINK = re.compile(r"(?s:(?P<ticks>`+).+?(?P=ticks))|(?<=\]\()(?!\w+:)(?P<target>[^)#\s]+)")
LISTED_NAME = re.compile(r"^- `rewards\.([\w.]+)`$", re.MULTILINE)
TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)
EXAMPLE = re.compile(r"^ *>>> .*(?:\n.+)*", re.MULTILINE)


class FenceExamples(griffe.Extension):
    """Show the `>>>` examples of docstrings as code. Markdown would take them for quotations."""

    def on_instance(self, *, obj: griffe.Object, **kwargs: object) -> None:
        if obj.docstring:
            obj.docstring.value = EXAMPLE.sub(self.fence, obj.docstring.value)

    @staticmethod
    def fence(example: re.Match[str]) -> str:
        indent = example[0].partition(">>>")[0]
        return textwrap.indent(fenced(textwrap.dedent(example[0]), "pycon"), indent)


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Rewrite every page, and add the files that the pages and the navigation need."""
    paths = [*(DOCS / page.src_uri for page in files.documentation_pages()), ROOT / "CHANGELOG.md"]
    for path in paths:  # the list grows as links are found
        if existing := files.get_file_from_path(uri_of(path)):
            files.remove(existing)
        if path.suffix in IMAGES:
            content = path.read_bytes()
        else:
            content, linked = with_site_links(markdown_of(path), path)
            paths += sorted(linked - set(paths))
        files.append(File.generated(config, uri_of(path), content=content))


def uri_of(path: Path) -> str:
    """Return where a file of the repository is among the site's sources."""
    if DOCS in path.parents:
        return path.relative_to(DOCS).as_posix()
    return f"repository/{path.relative_to(ROOT).as_posix()}{'' if path.suffix in IMAGES else '.md'}"


def with_site_links(markdown: str, path: Path) -> tuple[str, set[Path]]:
    """Return the Markdown with its relative links pointed at the site's pages, and the files that it links to."""
    linked = set()

    def rewrite(match: re.Match[str]) -> str:
        if not match["target"]:
            return match[0]
        target = (path.parent / match["target"]).resolve()
        if not target.exists():
            raise PluginError(f"{path.relative_to(ROOT)} links to {match['target']}, which does not exist.")
        linked.add(target)
        return posixpath.relpath(uri_of(target), posixpath.dirname(uri_of(path)) or ".")

    return CODE_OR_LINK.sub(rewrite, markdown), linked


def markdown_of(path: Path) -> str:
    """Return the page that shows a folder, a notebook, a Markdown file or a source file."""
    title = f"# {path.relative_to(ROOT).as_posix()}\n\n"
    if path.is_dir():
        names = sorted(child.name for child in path.iterdir() if not child.name.startswith((".", "__pycache__")))
        return title + "".join(f"- `{name}`\n" for name in names)
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        return "\n\n".join(map(markdown_of_cell, json.loads(text)["cells"]))
    if path == DOCS / "api.md":
        # The contents list shows `slime.reward`, where the default is a bare `reward`.
        return LISTED_NAME.sub(r"::: rewards.\1\n    options: {toc_label: \1}\n", text)
    if path.suffix == ".md":
        # GitHub needs `\|` for a bar in a table's code, and MkDocs would show the backslash.
        return TABLE_ROW.sub(lambda row: re.sub("`.+?`", lambda code: code[0].replace(r"\|", "|"), row[0]), text)
    return title + fenced(text, path.suffix.lstrip("."))


def markdown_of_cell(cell: dict) -> str:
    source = "".join(cell["source"])
    if cell["cell_type"] == "markdown":
        return source
    blocks = [fenced(source, "python")]
    for output in cell["outputs"]:
        data = output.get("data", {})
        if "image/png" in data:
            blocks.append(f"![The cell's plot](data:image/png;base64,{data['image/png'].strip()})")
        else:
            blocks.append(fenced("".join(output.get("text") or data["text/plain"]), 'text title="Output"'))
    return "\n\n".join(blocks)


def fenced(text: str, language: str) -> str:
    return f"``````{language}\n{text.rstrip()}\n``````"
