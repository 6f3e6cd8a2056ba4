"""Writing the files that are derived from a run's raw ones."""

from rockslab.results import export
from rockslab.results.derive import derive
from rockslab.results.model import Results
from rockslab.results.store import RunFolder, write_json, write_text


def publish(folder: RunFolder) -> Results:
    from rockslab.report.page import report_html  # matplotlib takes a second to import.

    results = derive(folder)
    write_json(folder.path / "results.json", export.as_json(results))
    write_text(folder.path / "results.csv", export.as_csv(results))
    write_text(folder.path / "report.html", report_html(results))
    return results
