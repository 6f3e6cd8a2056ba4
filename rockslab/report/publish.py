"""Writing the files that are derived from a run's raw ones."""

from rockslab.results import export
from rockslab.results.derive import derive
from rockslab.results.digest import digest_of, results_json
from rockslab.results.model import Results
from rockslab.results.store import RunFolder, write_text


def publish(folder: RunFolder) -> Results:
    from rockslab.report.page import report_html  # Most commands that import this module write no page.

    results = derive(folder)
    # Where raw files are damaged or gone, the stored results may be the last copy.
    if not (results.damage_notes and (folder.path / "results.json").exists()):
        write_results(folder, results)
    write_text(folder.path / "report.html", report_html(results))
    return results


def write_results(folder: RunFolder, results: Results) -> None:
    write_text(folder.path / "results.json", results_json(export.as_json(results), digest_of(results)))
    write_text(folder.path / "results.csv", export.as_csv(results))
