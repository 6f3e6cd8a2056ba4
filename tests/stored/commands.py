"""The `rockslab` command within the test's process, which spares each call its imports."""

from click.testing import CliRunner

from rockslab.cli import lab


def cli(*arguments):
    """Bad input raises LabError."""
    return CliRunner().invoke(lab, list(map(str, arguments)), catch_exceptions=False)


def said(*arguments):
    """Both streams, with wrapped lines joined."""
    return " ".join(cli(*arguments).output.split())
