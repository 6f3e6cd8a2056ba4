"""A summary as plain text."""

from rockslab.analysis.comparison.model import Comparison
from rockslab.report import summary
from rockslab.report.remarks import show_remarks
from rockslab.report.table import show_table, wrapped
from rockslab.results.model import Results


def show_results(results: Results, in_full: bool = False) -> str:
    return _show(summary.of_run(results, in_full), in_full)


def show_comparison(comparison: Comparison, in_full: bool = False) -> str:
    return _show(summary.of_comparison(comparison, in_full), in_full)


def _show(said: summary.Summary, in_full: bool) -> str:
    parts = [wrapped(said.heading), "\n".join(map(wrapped, said.answer))]
    parts += [show_table(table, every_column=in_full) for table in said.tables]
    parts += [show_remarks(said.remarks), wrapped(said.ending)]
    return "\n\n".join(filter(None, parts))
