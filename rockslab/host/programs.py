"""Running the system's administrative programs."""

import os
import shutil
import subprocess
from typing import Dict, List, Optional

from rockslab.host import Json, Refusal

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


def attempt(argv: List[str], env: Dict[str, str], limit_seconds: Optional[int] = None) -> Json:
    """Like `run`, for a caller that judges the exit status and the output itself."""
    require(argv[0])
    try:
        done = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=dict(os.environ, LC_ALL="C", PATH=_PATH, **env),
            timeout=limit_seconds,
        )
    except subprocess.TimeoutExpired:
        return {"status": 124, "output": f"It gave no answer in {limit_seconds} s."}
    return {"status": done.returncode, "output": done.stdout.decode(errors="replace").strip()[-4000:]}
