"""Views as HTML, through Jinja templates that escape all text."""

import re
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from . import goodness, wording

_NUMBER = re.compile(r"[−-]?\d[\d,.]*(?:e[+−-]?\d+|(?:-\d\d){2})")
"""Of those that a browser would break: with an exponent, and dates."""
_LONG_WORD = re.compile(r"\S{22,}")


def templates(package: str) -> jinja2.Environment:
    """Those in a package's folder `templates`, which may use the macros of `parts.html` as `ui`."""
    folders = [str(files(each) / "templates") for each in (package, __package__)]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        flowing=flowing, error=wording.error, number=wording.number, share=goodness.share
    )
    environment.globals["ui"] = environment.get_template("parts.html").module
    return environment


def flowing(text: str) -> Markup:
    """A line may break inside a long product or name, but not inside a number, nor after a sign."""
    text = _LONG_WORD.sub(lambda word: re.sub(r"([·/_])(?=.)", r"\1<wbr>", word[0]), str(escape(text)))
    return Markup(re.sub(r"(?<= [+−]) ", "\xa0", _NUMBER.sub(r"<nobr>\g<0></nobr>", text)))
