"""Calling a function in a process of its own, which can be limited or killed and gives its memory back.

Run as a module, this is that process: a pickled call on standard input, JSON on standard output.
"""

import json
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from monitor.errors import UserError

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}


class Child:
    """Runs one call at a time. Its process never outlives this one."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None

    def call(
        self, function: Callable[..., object], *arguments: object, seconds: float | None = None, mib: int = 0
    ) -> Any:
        """What the function returns, by way of JSON, or None after `kill`. `mib` limits memory on Linux.

        A `UserError` of any kind in the function is a plain one here. Any other end of the process is a
        `ChildProcessError` that quotes its standard error, and running out of time is `TimeoutExpired`.
        """
        paths = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
        with Popen(
            [sys.executable, "-P", "-m", __name__, str(mib)],  # -P keeps the working folder off the path.
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(paths)},
            start_new_session=True,  # Ctrl-C is for this process, which then ends that one.
        ) as process:
            assert process.stdin
            self._process = process
            held_open = os.dup(process.stdin.fileno())  # The child exits when its input closes.
            try:
                output, errors = process.communicate(pickle.dumps((function, arguments)), seconds)
            finally:
                process.kill()
                os.close(held_open)
        if self._process is None:
            return None
        if process.returncode:
            said = errors.decode(errors="replace").strip()
            raise ChildProcessError(said or f"its process ended with status {process.returncode}")
        answer = json.loads(output)
        if "error" in answer:
            raise UserError(answer["error"])
        return answer["result"]

    def kill(self) -> None:
        """Ends the call that another thread is waiting for."""
        process, self._process = self._process, None
        if process:
            process.kill()


def _exit_with_the_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main(mib: int) -> None:
    if mib:
        with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such limit.
            import resource

            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (mib * 2**20, mib * 2**20))
    try:
        with redirect_stdout(sys.stderr):
            function, arguments = pickle.load(sys.stdin.buffer)
            threading.Thread(target=_exit_with_the_parent, daemon=True).start()
            answer = {"result": function(*arguments)}
    except UserError as error:
        answer = {"error": str(error)}
    sys.stdout.write(json.dumps(answer))


if __name__ == "__main__":
    _main(int(sys.argv[1]))
