"""Jinja2 over templates/: commands as argument lists, and pages with everything escaped."""

from functools import cache
from typing import TYPE_CHECKING

from rockslab import ROOT
from rockslab.errors import LabError
from rockslab.phrases import show_bytes, show_seconds

if TYPE_CHECKING:
    from jinja2 import Environment


def _one_line(value: object) -> object:
    if "\n" in str(value) or "\0" in str(value):
        raise LabError(f"{value!r} holds a line break, which no argument of a command may. Remove it.")
    return value


@cache
def _environment(html: bool) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(ROOT / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        autoescape=html,
        finalize=None if html else _one_line,
    )
    environment.filters |= {"bytes": show_bytes, "seconds": show_seconds}
    return environment


def render_command(template: str, /, **values: object) -> tuple[str, ...]:
    """Each line of the template is one argument, so no value is ever split or read by a shell."""
    text = _environment(html=False).get_template(template).render(values)
    return tuple(line for line in text.split("\n") if line)


def render_html(template: str, /, **values: object) -> str:
    return _environment(html=True).get_template(template).render(values)
