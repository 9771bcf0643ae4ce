"""Sweeps on a Dask cluster of processes on this machine."""

import os
import shutil
import signal
import subprocess
import threading
import time
import warnings

import appell
import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from models import COMMAND, OSCILLATOR, ROOT, write_brick, write_pushed
from numpy.testing import assert_allclose


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "local_directory": tmp_path_factory.mktemp("dask"),
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster, Client(cluster) as made:
        yield made


class Killer(WorkerPlugin):
    """Kills the first worker that starts its third chunk."""

    def __init__(self, grave):
        self.grave, self.chunks = grave, 0

    def transition(self, key, start, finish, **_):
        self.chunks += finish == "executing" and "appell-sweep" in str(key)
        if self.chunks == 3 and not self.grave.exists():
            self.grave.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)


def command(*words, **options):
    return subprocess.run([*COMMAND, "sweep", *words], capture_output=True, text=True, timeout=120, **options)


@pytest.mark.parametrize("chunk", [None, 7])
def test_the_rows_are_the_local_ones(client, oscillator, chunk):
    request = {"vary": {"k": (1, 9, 41)}, "runs": {"m": [2, -1, 3]}, "max": "x'", "tol": 1e-10}
    with pytest.warns(appell.ModelWarning, match="41 of 123 runs failed"):
        local, remote = oscillator.sweep(2, **request), oscillator.sweep(2, **request, client=client, chunk=chunk)
    assert remote.to_csv() == local.to_csv() and remote.summary == local.summary
    assert remote.summary["on_lanes"] == 82
    assert_allclose(remote["x"][:41], np.cos(2 * np.sqrt(np.linspace(1, 9, 41) / 2)), atol=1e-8)


def test_means_and_feedback_travel(client):
    pushed = appell.loads(
        "param v\ncoord x = 0\ninput u\nkinetic x'^2/2\nforce(on = x, value = u)", {"v": 0, "x'": "v"}
    )
    closed = pushed.feedback([4, 0])
    swept = closed.sweep(np.pi, {"v": (1, 4, 4)}, mean="x", rms="x'", after=np.pi / 2, client=client)
    assert_allclose(swept["mean.x"], -np.arange(1, 5) / np.pi, rtol=1e-6)
    assert_allclose(swept["rms.x'"], np.arange(1, 5) / np.sqrt(2), rtol=1e-6)


def test_data_files_travel(client, tmp_path):
    pushed, brick = appell.load(write_pushed(tmp_path / "gone")), appell.load(write_brick(tmp_path / "gone"))
    shutil.rmtree(tmp_path / "gone")
    assert_allclose(pushed.sweep(2, {"m": (1, 4, 4)}, client=client)["x"], 8 / np.arange(1, 5), rtol=1e-6)
    assert_allclose(brick.sweep(0.1, {"rho": (1, 4, 4)}, client=client)["momentum"], [3, 6, 9, 12], rtol=1e-6)


def test_a_wrong_call_fails_as_it_does_here(client, oscillator):
    with pytest.raises(appell.InputError, match="did you mean 'k'"):
        oscillator.sweep(1, {"kk": (1, 2, 3)}, client=client)
    with pytest.raises(appell.InputError, match="chunk is 0"):
        oscillator.sweep(1, {"k": (1, 2, 3)}, client=client, chunk=0)


def test_the_command_line(client, tmp_path):
    write_pushed(tmp_path)
    (tmp_path / "runs.csv").write_text("m\n1\n-1\n2\n")
    words = ["models/pushed.mech", "--until", "pi/2", "--runs=runs.csv", "--vary", "x=0:1:30", "--max", "x,x'"]
    scheduler = ["--scheduler", client.scheduler.address]
    local, remote = command(*words, cwd=tmp_path), command(*words, *scheduler, cwd=tmp_path)
    assert (remote.returncode, remote.stdout, remote.stderr) == (0, local.stdout, local.stderr)
    assert len(remote.stdout.splitlines()) == 91 and "30 of 90 runs failed" in remote.stderr
    assert command(*words, *scheduler, "-o", "rows.json", cwd=tmp_path).returncode == 0
    assert (tmp_path / "rows.json").read_text() == command(*words, "--format=json", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--vary=k=1:2"], "no range"),
        (["-o", "model.mech"], "read as input"),
        (["-o", "other.mech"], "names a model"),
        (["--vary=k=1:2:7e5", "-o", "s.html"], "past the limit"),
    ],
)
def test_the_command_line_refuses(client, tmp_path, words, cause):
    (tmp_path / "model.mech").write_text(OSCILLATOR)
    done = command("model.mech", "--until=1", "--scheduler", client.scheduler.address, *words, cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr


def test_an_empty_address_starts_no_cluster():
    assert "--scheduler is empty" in command("model.mech", "--until=1", "--scheduler", " ").stderr


def start_long_sweep(client, folder, *words, **options):
    (folder / "model.mech").write_text(OSCILLATOR)
    call = ["sweep", "model.mech", "--until=1", "--vary=k=1:2:1e9", "--scheduler", client.scheduler.address, *words]
    return subprocess.Popen([*COMMAND, *call], cwd=folder, stderr=subprocess.PIPE, text=True, **options)


def test_a_stopped_sweep_goes_beside_a_whole_result(client, tmp_path):
    (tmp_path / "rows.csv").write_text("whole")
    with start_long_sweep(client, tmp_path, "-o", "rows.csv") as process:
        while process.poll() is None and not list(tmp_path.glob("*.part")):
            time.sleep(0.02)
        process.terminate()
        assert "'rows.partial.csv'" in process.stderr.read() and process.wait() == 143
    assert (tmp_path / "rows.csv").read_text() == "whole"
    assert (tmp_path / "rows.partial.csv").read_text().splitlines()[-1].endswith(",ok")


def test_a_closed_pipe_ends_the_sweep_quietly(client, tmp_path):
    with start_long_sweep(client, tmp_path, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith("set.k,")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_a_large_table_is_sent_once_and_in_small_messages(client, tmp_path, monkeypatch):
    remark = "x" * 7000
    table = "time,force,remark\n" + "".join(f"{t},{6 * t},{remark}\n" for t in range(2000))
    model = appell.load(write_pushed(tmp_path), files={"../data/push.csv": table})
    sent, submit = [], client.submit

    def counting(function, *arguments, **options):
        sent.extend(len(each) for each in arguments if isinstance(each, bytes))
        return submit(function, *arguments, **options)

    monkeypatch.setattr(client, "submit", counting)
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        swept = model.sweep(2, {"m": (1, 4, 4)}, client=client, chunk=1)
    assert_allclose(swept["x"], 8 / np.arange(1, 5), rtol=1e-6)
    assert 14e6 < sum(sent) < 1.01 * len(table)


def test_the_program_alone_says_where_the_option_works():
    words = [ROOT / "build/appell", "sweep", "model.mech", "--until=1", "--scheduler", "nowhere"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 2 and "python -m appell" in done.stderr


def test_a_worker_killed_midway_loses_no_row(client, oscillator, tmp_path):
    request = {"until": 3, "vary": {"k": (1, 9, 200)}, "tol": 1e-10}
    client.register_plugin(Killer(tmp_path / "grave"))
    remote = oscillator.sweep(**request, client=client, chunk=10)
    assert int((tmp_path / "grave").read_text()) not in client.run(os.getpid).values()
    assert remote.to_csv() == oscillator.sweep(**request).to_csv()
    assert_allclose(remote["x"], np.cos(3 * np.sqrt(np.linspace(1, 9, 200) / 2)), atol=1e-8)


def test_a_restart_of_the_cluster_is_an_error_with_the_rows_so_far(client, oscillator):
    def restart():
        while not any("appell-sweep" in str(key) and key[1] > 300_000 for key in list(client.futures)):
            time.sleep(0.02)  # chunks this far on are sent only once the first have come back
        client.restart()

    thread = threading.Thread(target=restart)
    thread.start()
    with pytest.raises(appell.ComputationError, match="broke off") as caught:
        oscillator.sweep(1, {"k": (2, 8, 10**9)}, client=client, chunk=1000)
    thread.join()
    assert caught.value.rows["x"][0] == pytest.approx(np.cos(1), abs=1e-5)
