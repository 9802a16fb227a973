"""On Windows, a job holds a child and all that it starts. They end when its handle is closed,
which the system does too, however the harness dies."""

import ctypes
import subprocess
import sys
from ctypes import c_void_p

if sys.platform == "win32":
    _SUSPENDED = 0x4
    CREATION_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP | _SUSPENDED
    """Such a child ignores Ctrl-C, and cannot start another before it is in its job."""

    _EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 9, 0x2000
    _LIMITS_WORDS, _FLAGS_WORD = (36 if sys.maxsize > 2**32 else 28), 4
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = c_void_p
    _jobs: "dict[subprocess.Popen[bytes], c_void_p]" = {}

    def enclose(child: "subprocess.Popen[bytes]") -> None:
        """Put a child that was started with `CREATION_FLAGS` in a job, and let it run."""
        job = _jobs[child] = c_void_p(_kernel.CreateJobObjectW(None, None))
        process = c_void_p(int(child._handle))  # type: ignore[attr-defined]
        limits = (ctypes.c_uint32 * _LIMITS_WORDS)()
        limits[_FLAGS_WORD] = _KILL_ON_JOB_CLOSE
        if not (
            _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
            and _kernel.AssignProcessToJobObject(job, process)
        ):
            error = ctypes.WinError(ctypes.get_last_error())
            child.kill()
            raise error
        ctypes.WinDLL("ntdll").NtResumeProcess(process)

    def end(child: "subprocess.Popen[bytes]") -> None:
        if job := _jobs.pop(child, None):
            _kernel.TerminateJobObject(job, 1)
            _kernel.CloseHandle(job)
