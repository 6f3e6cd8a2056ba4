import pytest

from rockslab.importer.scenario import import_text
from rockslab.request.catalog import load


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("import")

    def run(text, name="pasted", **options):
        (folder / "pasted.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        result = import_text(folder / "pasted.txt", name, folder, **options)
        (folder / "pasted.yml").write_text(result.text)
        return load(folder / "pasted.yml")

    run.folder = folder
    return run
