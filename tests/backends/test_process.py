import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from harness.backends.process import describe_exit, spawn, stop
from tests.support import ROOT

HARNESS = """
import signal, threading, time
from harness.backends.process import spawn

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=lambda: print(spawn(["sleep", "120"]).pid, flush=True)).start()
time.sleep(120)
"""


def ends(process):
    """An orphan stays a zombie where nobody reaps it, as in a container."""
    deadline = time.monotonic() + 30
    try:
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                process.kill()
                return False
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        pass
    return True


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_child_outlives_the_harness(name):
    if name != "SIGINT" and sys.platform != "linux":
        pytest.skip("only Linux tells a child that its parent has died")
    command = [sys.executable, "-c", HARNESS]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as harness:
        child = psutil.Process(int(harness.stdout.readline()))
        harness.send_signal(getattr(signal, name))
    assert ends(child)


def test_a_child_outlives_the_thread_that_asked_for_it():
    with ThreadPoolExecutor(1) as pool:
        child = pool.submit(spawn, ["sleep", "120"]).result()
    time.sleep(0.2)
    assert child.poll() is None
    stop(child)
    stop(child)
    assert describe_exit(child.returncode) == "was killed by SIGKILL"


def test_stopping_a_child_stops_its_children():
    with spawn(["sh", "-c", "sleep 120 & echo $!; wait"], stdout=subprocess.PIPE) as child:
        grandchild = psutil.Process(int(child.stdout.readline()))
        stop(child)
    assert ends(grandchild)


def test_a_child_may_end_by_itself_within_the_grace():
    child = spawn(["sh", "-c", "sleep 0.1; exit 3"])
    stop(child, grace=30)
    assert describe_exit(child.returncode) == "exited with status 3"


def test_a_missing_program_raises_in_the_caller(tmp_path):
    with pytest.raises(FileNotFoundError):
        spawn([tmp_path / "absent"])
