"""Running the system's administrative programs."""

import os
import shutil
import subprocess
from typing import Optional

from rockslab.host import Refusal

# Not every sudo puts the sbin folders on the path.
_PATH = os.environ.get("PATH", "/usr/bin:/bin") + ":/usr/sbin:/sbin"


def find(program: str) -> Optional[str]:
    return shutil.which(program, path=_PATH)


def require(program: str) -> None:
    if not find(program):
        raise Refusal(f"The host lacks the program {program}. Install it and run again.")


def run(*argv: str) -> str:
    require(argv[0])
    done = subprocess.run(
        argv,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=dict(os.environ, LC_ALL="C", PATH=_PATH),
    )
    if done.returncode:
        raise Refusal(f"`{' '.join(argv)}` failed: {done.stderr.decode(errors='replace').strip()[-1000:]}")
    return done.stdout.decode(errors="replace")
