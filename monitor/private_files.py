"""Files and folders that only their owner may read, since they can hold private scores or questions."""

import logging
import stat
import threading
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
# What earlier releases created under the usual umasks. Any other mode is somebody's choice.
_DEFAULT_MODES = {stat.S_IFREG | 0o644, stat.S_IFDIR | 0o755, stat.S_IFDIR | 0o775}
_creating = threading.Lock()


def create_folder(folder: Path) -> None:
    """Also its missing parents. One that exists keeps its mode."""
    for one in (*reversed(folder.parents), folder):
        if not one.is_dir():
            one.mkdir(PRIVATE_FOLDER, exist_ok=True)


def create_file(file: Path) -> None:
    # Closing a file drops the process's locks on it, so it is never opened once another thread may use it.
    with _creating, suppress(FileExistsError):
        file.resolve().touch(PRIVATE_FILE, exist_ok=False)


def make_private_unless_chosen(path: Path) -> None:
    try:
        if (mode := path.stat().st_mode) in _DEFAULT_MODES:
            path.chmod(mode & PRIVATE_FOLDER)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        log.warning("Cannot make %s private: %s. Run `chmod go=` on it as its owner.", path, error.strerror)
