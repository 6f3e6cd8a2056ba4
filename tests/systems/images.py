"""System images, built on first use and again when their script changes."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rockslab" / "systems"


def image(script_name, *arguments):
    script = Path(__file__).with_name(script_name)
    folder = CACHE / hashlib.sha256(script.read_bytes() + repr(arguments).encode()).hexdigest()[:12]
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        work = Path(tempfile.mkdtemp(prefix="building-", dir=CACHE))
        try:
            work.chmod(0o755)
            subprocess.run([script, work, *arguments], check=True)
            work.rename(folder)
        finally:
            subprocess.run(["rm", "-rf", "--one-file-system", work], check=True)
    return folder
