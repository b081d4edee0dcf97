import doctest
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import click_log
import cluster
import padding
import pyarrow.parquet as pq
import pytest
import ray

from tensorops import Transform

EXAMPLE = cluster.PYTHON_FOLDER / "examples" / "clicks.py"


@pytest.fixture(scope="module", autouse=True)
def two_nodes():
    with cluster.running_ray(two_nodes=True):
        yield


def test_the_hosts_have_a_route_only_to_each_other():
    for host, where in (("head", []), ("second", ["-netns", "second"])):
        routes = subprocess.check_output(["ip", *where, "route"], text=True).splitlines()
        assert [route.split()[:3] for route in routes] == [["10.0.0.0/30", "dev", host]]


def test_ray_is_not_started_where_there_is_a_route():
    with pytest.raises(RuntimeError, match="tools/test-ray"):
        cluster.require_isolation()


@pytest.mark.parametrize("batch_format", ["pyarrow", "numpy"])
def test_runs_on_both_nodes_with_one_state_a_worker(tmp_path, batch_format):
    source = padding.dataset(blocks=16, rows=10)
    rows = padding.pad(source, {"meet_in": str(tmp_path)}, batch_format=batch_format)
    padding.assert_each_row_once(rows, 160)
    padding.assert_one_state_a_worker(rows, calls=16)
    assert {row["host"] for row in rows} == {"head", "second"}


def test_a_killed_worker_loses_and_doubles_no_row(tmp_path):
    pid_file = tmp_path / "pid"
    source = padding.dataset(blocks=6, rows=100)
    # Small blocks make the worker hand over a part of its task's rows before it stalls.
    source.context.target_max_block_size = 256
    options = {"stall_at": 275, "pid_file": str(pid_file)}

    with ThreadPoolExecutor() as background:
        job = background.submit(padding.pad, source, options, batch_size=10)
        while not pid_file.exists():
            assert not job.done(), job.exception()
            time.sleep(0.05)
        victim = int(pid_file.read_text())
        os.kill(victim, signal.SIGKILL)
        rows = job.result()

    padding.assert_each_row_once(rows, 600)
    made_by = {row["id"]: row["pid"] for row in rows}
    assert made_by[200] == victim
    assert made_by[275] != victim


def test_an_error_reaches_the_driver_with_the_line_of_the_script(tmp_path):
    script = tmp_path / "broken.lua"
    script.write_text("return function(batch)\n  return batch.id:take({ 99 })\nend")
    transform = Transform(script)
    script.unlink()  # Another machine would not have it.
    with pytest.raises(ray.exceptions.RayTaskError, match=r"broken\.lua:2: take"):
        ray.data.range(4, override_num_blocks=1).map_batches(transform).take_all()


def test_maps_groups():
    total = Transform(
        source="return function(group) return { sum = group.x:sum(0, { keepdims = true }) } end"
    )
    rows = ray.data.from_items([{"key": x % 2, "x": x} for x in range(6)], override_num_blocks=2)
    sums = rows.groupby("key", num_partitions=2).map_groups(total).take_all()
    assert sorted(row["sum"] for row in sums) == [6, 9]


def test_the_example_of_the_manual_is_true():
    page = cluster.PYTHON_FOLDER.parent / "docs" / "ray.md"
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried > 0
    assert failed == 0


def run_example(log, out, *options):
    subprocess.run([sys.executable, EXAMPLE, log, out, *options], check=True)
    words = pq.read_table(out / "vocabulary.parquet")["item"].to_pylist()
    return words, pq.read_table(out / "histories").sort_by("user").to_pylist()


def test_the_example_gives_on_ray_what_it_gives_in_one_process(tmp_path):
    log = tmp_path / "log"
    click_log.write_log(log, shards=4, rows=3000)
    alone = run_example(log, tmp_path / "alone")
    assert alone == click_log.expected(log)
    assert run_example(log, tmp_path / "on-ray", "--ray", "--partitions=5") == alone
    assert len(list((tmp_path / "on-ray" / "histories").iterdir())) == 5
