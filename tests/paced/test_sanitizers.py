import pytest

from tests.paced.driver import Driver, build

pytestmark = pytest.mark.nightly

# The distribution's RocksDB is not instrumented, so the thread sanitizer cannot see the atomics that order its memory.
SANITIZERS = {
    "address,undefined": "ASAN_OPTIONS=detect_leaks=1:detect_stack_use_after_return=1",
    "thread": "TSAN_OPTIONS=ignore_noninstrumented_modules=1:halt_on_error=1",
}


@pytest.fixture(scope="module", params=SANITIZERS)
def sanitized(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sanitized")
    # Or the library would call the driver's instrumented copies of std::string's methods in place of its own.
    (folder / "exports").write_text("{ local: _ZNSt*; _ZNKSt*; };")
    flags = f"-O1 -g -fsanitize={request.param} -fno-sanitize-recover=all -Wl,--version-script=../exports"
    return build(folder, flags), ["env", SANITIZERS[request.param]]


@pytest.mark.parametrize(
    "flags",
    [
        pytest.param({"rate": 5000, "duration": 2.5, "keys": 60_000, "value_size": 4000}, id="paced"),
        pytest.param({"duration": 2.5, "distribution": "zipfian", "value_size": 9}, id="unpaced"),
        pytest.param({"p99_limit_us": 5000, "duration": 0.1, "spin_us": 20}, id="load curve"),
    ],
)
def test_a_run_is_clean(sanitized, tmp_path, flags):
    binary, environment = sanitized
    ran = Driver(binary, tmp_path / "db").run(environment, threads=4, write_percent=20, **flags)
    assert "Sanitizer" not in ran.stderr
    assert ran.status == 0
    assert ran.workload.total("writes") > 0


@pytest.mark.parametrize(
    ("key_format", "distribution"),
    [("ycsb", "latest"), ("ycsb", "scrambled"), ("per-thread", "uniform"), ("random", "zipfian")],
)
def test_a_mix_of_all_operations_is_clean(sanitized, tmp_path, key_format, distribution):
    binary, environment = sanitized
    flags = {
        "mix": "read:10+update:10+insert:20+scan:10+rmw:10+overwrite:10+delete:10+multiget:10+absent:10",
        "value_size": "8-40:90+5000:10",
    }
    flags |= {"key_format": key_format, "distribution": distribution, "threads": 4, "duration": 1.6}
    ran = Driver(binary, tmp_path / "db").run(environment, **flags)
    assert "Sanitizer" not in ran.stderr
    assert ran.status == 0
    assert all(ran.workload.requests.values())


def test_a_run_with_faults_is_clean(sanitized, tmp_path):
    binary, environment = sanitized
    driver = Driver(binary, tmp_path / "db")
    driver.run(environment, workload=False)
    ran = driver.run(environment, load=False, keys=2000, value_size=100, duration=1.6)
    assert "Sanitizer" not in ran.stderr
    assert ran.workload.total("misses") > 0
    assert ran.workload.total("corrupt") > 0
