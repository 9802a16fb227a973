import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from harness.backends.process import describe_exit, spawn, stop, wait_for


def python(code):
    return [sys.executable, "-c", code]


SLEEPER = python("import time; time.sleep(120)")
HARNESS = f"""
import signal, sys, threading, time
from harness.backends.process import spawn, wait_for

signal.signal(signal.SIGINT, signal.default_int_handler)
children = []
(thread := threading.Thread(target=lambda: children.append(spawn({SLEEPER!r})))).start()
thread.join()
print(children[0].pid, flush=True)
# Only a console can send Ctrl-C on Windows, so a thread raises it.
threading.Thread(target=lambda: input() and signal.raise_signal(signal.SIGINT), daemon=True).start()
wait_for(children[0], 120)
"""


def ends(process):
    """An orphan stays a zombie where nobody reaps it, as in a container."""
    deadline = time.monotonic() + 30
    try:
        while process.is_running() and (
            os.name == "nt" or process.status() != psutil.STATUS_ZOMBIE
        ):
            if time.monotonic() > deadline:
                process.kill()
                return False
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        pass
    return True


@pytest.mark.parametrize("how", ["Ctrl-C", "terminate", "kill"])
def test_no_child_outlives_the_harness(how):
    if how != "Ctrl-C" and sys.platform == "darwin":
        pytest.skip("macOS does not tell a child that its parent has died")
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(python(HARNESS), bufsize=0, **pipes) as harness:
        child = psutil.Process(int(harness.stdout.readline()))
        harness.stdin.write(b"now\n") if how == "Ctrl-C" else getattr(harness, how)()
        harness.wait(60)
    assert ends(child)


def test_a_child_outlives_the_thread_that_asked_for_it():
    with ThreadPoolExecutor(1) as pool:
        child = pool.submit(spawn, SLEEPER).result()
    assert wait_for(child, 0.2) is None
    stop(child)
    stop(child)
    killed = "exited with status 1" if os.name == "nt" else "was killed by SIGKILL"
    assert describe_exit(child.returncode) == killed


def test_stopping_a_child_stops_its_children():
    code = (
        f"import subprocess; print((p := subprocess.Popen({SLEEPER!r})).pid, flush=True); p.wait()"
    )
    with spawn(python(code), stdout=subprocess.PIPE) as child:
        grandchild = psutil.Process(int(child.stdout.readline()))
        stop(child)
    assert ends(grandchild)


def test_a_child_may_end_by_itself_within_the_grace():
    child = spawn(python("import time; time.sleep(0.1); raise SystemExit(3)"))
    stop(child, grace=60)
    assert describe_exit(child.returncode) == "exited with status 3"


def test_a_missing_program_raises_in_the_caller(tmp_path):
    with pytest.raises(FileNotFoundError):
        spawn([tmp_path / "absent"])


IMPORT_IN_A_FORK = """
import os, sys, threading
from harness.backends.process import spawn

importer = threading.Thread(target=__import__, args=[sys.argv[1]])
os.register_at_fork(before=lambda: (importer.start(), importer.join(1.5)))
spawn(["true"]).wait()
importer.join()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there does spawn call fork handlers")
@pytest.mark.parametrize(
    "module", ["harness.backends.lock", "harness.toolchain.workspace", "concurrent.futures.thread"]
)
def test_one_board_may_import_its_backend_while_another_starts_its_emulator(module):
    done = subprocess.run([*python(IMPORT_IN_A_FORK), module], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
