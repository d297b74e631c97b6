"""For MkDocs: list the public names, and turn formulas into MathML, which needs no script."""

import html
import re

import griffe
from latex2mathml.converter import convert
from mkdocs.exceptions import PluginError

import lsp
import lsp.core

_NAMES = re.compile(r"<!-- The names of (lsp|lsp\.core) go here\. -->")
_FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)


def on_page_markdown(markdown: str, **_: object) -> str:
    def entries(found: re.Match[str]) -> str:
        package = {"lsp": lsp, "lsp.core": lsp.core}[found[1]]
        public = [getattr(package, name) for name in sorted(package.__all__) if name != "core"]
        return "\n\n".join(f"::: {own.__module__}.{own.__name__}" for own in public)

    return _NAMES.sub(entries, markdown)


def on_page_content(content: str, **_: object) -> str:
    def mathml(found: re.Match[str]) -> str:
        latex = html.unescape(found[2])
        rendered = convert(latex, display="block" if found[1] == "div" else "inline")
        if "<mi>\\" in rendered:
            raise PluginError(f"This formula has a command that cannot be rendered: {latex}")
        return rendered

    return _FORMULA.sub(mathml, content)


class FenceExamples(griffe.Extension):
    """A docstring ends with its example, which Markdown would take for a quotation."""

    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring and ">>> " in obj.docstring.value:
            obj.docstring.value = obj.docstring.value.replace(">>> ", "```pycon\n>>> ", 1) + "\n```"
