"""Generated nightly runs, stored as the lab stores them. No figure here was measured."""

import hashlib
import json
from datetime import UTC, datetime, timedelta

from click.testing import CliRunner

from rockslab.cli import lab
from tests.benchmarks.generated_fleet import Machine, generate, store


def commit(night):
    return hashlib.sha1(str(night).encode()).hexdigest()


def store_night(root, night, machines=1.0, noise=0.01, **variables):
    """`machines` may be the speed of a single host."""
    machines = [Machine("localhost", machines)] if isinstance(machines, float | int) else machines
    variables = {"label": "nightly"} | variables
    results = generate(machines, night, noise, **variables)
    started = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=night)
    run = results.run.but(id=f"{started:%Y%m%dT%H%M%SZ}-{variables['label']}", started=f"{started:%FT%TZ}")
    return store(results.but(run=run), root)


def store_nights(root, nights, **variables):
    return [store_night(root, night, machines, **variables).name for night, machines in enumerate(nights)]


def history(root, *arguments):
    """The exit status, and the JSON."""
    arguments = ["--results-dir", root, "--json", *arguments]
    done = CliRunner().invoke(lab.get_command(None, "history"), list(map(str, arguments)), catch_exceptions=False)
    return done.exit_code, json.loads(done.stdout)
