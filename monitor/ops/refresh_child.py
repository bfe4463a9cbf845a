"""A refresh in a process of its own, so that pages stay quick and the memory goes back to the system.

Run as a module, this is that process. It takes the service's settings, as bhi.toml may be broken just now.
"""

import os
import pickle
import sys
import threading
from subprocess import PIPE, Popen

from monitor.errors import UserError
from monitor.settings import Settings

_COMMAND = [sys.executable, "-P", "-m", "monitor.ops.refresh_child"]
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class RefreshChild:
    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None

    def run(self, settings: Settings) -> None:
        """Returns when the process has ended. A failure is a UserError that quotes its standard error."""
        environment = os.environ | _ONE_THREAD
        # In a session of its own, because Ctrl-C is for the service, which then ends this process.
        with Popen(_COMMAND, 0, stdin=PIPE, stderr=PIPE, env=environment, start_new_session=True) as process:
            assert process.stdin
            assert process.stderr
            self._process = process
            pickle.dump(settings, process.stdin)
            said, status = process.stderr.read().decode(errors="replace").strip(), process.wait()
        if status and self._process:
            raise UserError(said or f"its process ended with status {status}")

    def kill(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()


def _exit_with_the_service() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main() -> None:
    from monitor.refresh.rescore import ensure_fresh
    from monitor.service import open_service

    settings = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_the_service, daemon=True).start()
    try:
        ensure_fresh(open_service(settings))
    except UserError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main()
