"""The cache as whole processes meet it. tests/cache has the store alone."""

import os
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest

RUN = "run twice.dsl --keep y"


def use(kernelc, **options):
    report = kernelc.report("twice.dsl", **options)
    assert report["stats"]["y"]["mean"] == 42
    return report["cache"]


def entries():
    return sorted(Path("cache").glob("*.entry"))


def test_eight_processes_fill_it_at_once_and_one_is_killed_while_it_writes(kernelc):
    Path("cache").mkdir(0o700)
    victim, *survivors = [kernelc.start("run twice.dsl --json") for _ in range(8)]
    while victim.poll() is None and not any(Path("cache").iterdir()):
        pass
    victim.kill()
    victim.communicate()
    for process in survivors:
        out, err = process.communicate()
        assert (process.returncode, err) == (0, "")
        assert '"y":{"mean":42' in out
    assert use(kernelc) == "hit"


def flip_a_byte(data):
    place = random.Random(0).randrange(len(data) // 2, len(data))
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


@pytest.mark.parametrize("damage", [lambda data: data[:-100], lambda _: b"", flip_a_byte])
def test_a_damaged_entry_is_built_again(kernelc, damage):
    use(kernelc)
    (entry,) = entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [use(kernelc), use(kernelc)] == ["miss", "hit"]


def test_an_entry_under_anothers_name_is_not_loaded(kernelc):
    use(kernelc)
    (entry,) = entries()
    Path("thrice.dsl").write_text("kernel twice { param x = 21; output y = 3 * x }")
    kernelc("run thrice.dsl")
    (other,) = set(entries()) - {entry}
    other.replace(entry)
    assert use(kernelc) == "miss"


@pytest.mark.parametrize(
    ("options", "warning"), [("ro", "Read-only"), ("size=4k", "No space"), ("noexec", "")]
)
def test_an_awkward_mount_costs_at_most_a_warning(kernelc, options, warning):
    Path("cache").mkdir()
    apart = ["unshare", "--map-root-user", "--mount", "bash", "-ec"]
    mount = f"mount -t tmpfs -o mode=700,{options} none cache"
    if subprocess.run([*apart, mount], capture_output=True).returncode != 0:
        pytest.skip("this process may not mount a file system of its own")
    done = subprocess.run(
        [*apart, f'{mount}; "$0" {RUN}; "$0" {RUN}', kernelc.path], capture_output=True, text=True
    )
    assert done.returncode == 0
    assert done.stdout.count(" 42\n") == 2
    assert warning in done.stderr if warning else done.stderr == ""


def test_a_cache_that_cannot_be_made_costs_a_warning(kernelc):
    assert "not cached" in kernelc(RUN, before="export KERNELC_CACHE_DIR=/proc/kernelc").stderr


def test_it_may_be_deleted_at_any_moment_of_a_run(kernelc):
    for _ in range(3):
        with kernelc.start("run twice.dsl -n 1e7 --keep y --json") as process:
            while process.poll() is None:
                shutil.rmtree("cache", ignore_errors=True)
                time.sleep(0.001)
            assert process.returncode == 0
            assert '"y":{"mean":42' in process.stdout.read()


def test_with_no_home_there_is_no_cache(kernelc):
    assert use(kernelc, before="unset HOME XDG_CACHE_HOME KERNELC_CACHE_DIR") == "none"


def test_two_builds_have_their_own_entries(kernelc):
    kernelc("build twice.dsl -o built")
    build = Path("built/twice.toml").read_text().split("build = ")[1][1:17]
    other = Path("other")
    other.write_bytes(kernelc.path.read_bytes().replace(build.encode(), b"0" * 16))
    other.chmod(0o700)
    builds = [kernelc.path, other.resolve()]
    helper = f"export KERNELC_COMPILE_HELPER={kernelc.path.with_name('kernelc-compile')}"
    uses = []
    for kernelc.path in builds * 2:
        uses.append(use(kernelc, before=helper))
    assert uses == ["miss", "miss", "hit", "hit"]


def test_a_failed_compile_says_the_same_each_time_and_leaves_nothing(kernelc):
    Path("bad.dsl").write_text("kernel k { output y = x }")
    failing_helper = {"before": "export KERNELC_COMPILE_HELPER=/bin/false"}
    for command, options in (("run bad.dsl", {}), (RUN, failing_helper)):
        assert kernelc(command, 1, **options).stderr == kernelc(command, 1, **options).stderr
    assert not entries()


def test_it_stays_under_its_limit(kernelc):
    use(kernelc)
    limit = int(2.5 * entries()[0].stat().st_size)
    for factor in range(3, 7):
        Path("other.dsl").write_text(Path("twice.dsl").read_text().replace("2 * x", f"{factor} * x"))
        assert kernelc.means("other.dsl", before=f"export KERNELC_CACHE_LIMIT={limit}")["y"] == 21 * factor
        assert use(kernelc) == "hit"
    assert len(entries()) == 2


def test_a_folder_that_others_can_write_to_is_not_used(kernelc):
    use(kernelc, before="umask 0")
    assert {os.stat(path).st_mode & 0o77 for path in ["cache", *entries()]} == {0}
    Path("cache").chmod(0o1777)
    assert use(kernelc) == "miss"
    for command in (RUN, "cache info"):
        assert "others can write to" in kernelc(command).stderr
