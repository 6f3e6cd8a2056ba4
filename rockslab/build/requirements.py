"""What the lab may need on a host, and how to tell that it is there.

A requirement is met by whatever works, whether or not a package brought it. So nothing is installed twice, and a host
needs no package manager that the lab knows.
"""

import re
from typing import NamedTuple


class HostRequirement(NamedTuple):
    title: str
    check: str
    """A shell command that succeeds on a host that has it. $CXX is the compiler."""
    version_follows: str = ""
    """The text before the version in the check's output."""
    oldest: tuple[int, ...] = ()

    def fault(self, status: int, output: str) -> str:
        """How to name it in a list of what a host lacks. It is empty if the check shows that the host has it."""
        title = f"{self.title} {'.'.join(map(str, self.oldest))} or later" if self.oldest else self.title
        if status:
            return title
        if not self.oldest:
            return ""
        version = re.search(re.escape(self.version_follows) + r"(\d+(?:\.\d+)*)", output)
        if not version:
            return f"{title} (the program of that name gives no version)"
        return "" if tuple(map(int, version[1].split("."))) >= self.oldest else f"{title} (it has {version[1]})"


def _program(name: str) -> HostRequirement:
    return HostRequirement(name, f"command -v {name}")


def _header(name: str) -> HostRequirement:
    """The host may lack the compiler too, so the usual place is tried first."""
    return HostRequirement(
        name, f"test -f /usr/include/{name} || echo '#include <{name}>' | \"$CXX\" -E -x c++ - >/dev/null"
    )


GIVEN_COMPILER = "compiler"
"""It takes the place of `g++` when the user names a compiler. The lab does not guess its package."""

REQUIREMENTS = {
    **{name: _program(name) for name in ("awk", "db_bench", "find", "g++", "gzip", "make", "numactl", "tar")},
    **{name: _program(name) for name in ("mdadm", "mkfs.ext4", "mkfs.xfs")},
    GIVEN_COMPILER: HostRequirement("the compiler that `compiler` names", '"$CXX" --version'),
    "gflags": _header("gflags/gflags.h"),
    "jemalloc": _header("jemalloc/jemalloc.h"),
    "librocksdb": _header("rocksdb/db.h"),
    "liburing": _header("liburing.h"),
    "lz4": _header("lz4.h"),
    "snappy": _header("snappy.h"),
    "tcmalloc": _header("gperftools/tcmalloc.h"),
    "zlib": _header("zlib.h"),
    "zstd": _header("zstd.h"),
    # Older ones do not time fsync. Fiona, a Python package for maps, installs another program called fio.
    "fio": HostRequirement("fio", "fio --version", "fio-", (3, 5)),
    "fio-libaio": HostRequirement("fio's libaio engine", "fio --enghelp=libaio"),
    # drivers/jmh/pom.xml compiles for Java 11, and its plugins refuse an older Maven.
    "jdk": HostRequirement("JDK", '"${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version', "javac ", (11,)),
    "maven": HostRequirement("Maven", "mvn --batch-mode --version", "Apache Maven ", (3, 6, 3)),
    # Ubuntu's perf is a script, which fails unless the package for the running kernel is installed.
    "perf": HostRequirement("perf", "perf --version"),
    # These have the names that rockslab/machine/tuning/ asks for.
    "nvme-cli": _program("nvme"),
    "smartmontools": _program("smartctl"),
    "util-linux": _program("fstrim"),
}

TO_BUILD_FROM_SOURCE = ("g++", "make", "tar", "gzip", "find", "awk")
JAVA = ("jdk", "maven")
"""The role `java` installs these, and the role `build` all others."""
COMPRESSION = ("snappy", "zlib", "lz4", "zstd")
