"""Which index is meant when none is named."""

import atexit
import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from zipfile import ZipFile

import platformdirs

from features.cache import ParseCache
from tagger.materials.documents import sample_files
from tagger.materials.schema import FORMAT_VERSION
from tsg.cli import note
from tsg.files import bundled, replacing

INDEX_VARIABLE = "TSGKIT_INDEX"

_building = Lock()


def own_index() -> Path:
    """Where the user's materials are indexed, whichever folder a command is run from."""
    default = platformdirs.user_data_path("tsgkit") / "materials.db"
    return Path(os.environ.get(INDEX_VARIABLE) or default)


def default_index() -> Path:
    """The user's own index once there is one, and until then the sample corpus's."""
    own = own_index()
    return own.absolute() if os.path.exists(own) else sample_index()  # noqa: PTH110


def sample_index() -> Path:
    """Built on first need, in the cache folder, or for this process alone if that is off."""
    name = _sample_name()
    with _building:
        if folder := ParseCache.default().folder:
            with suppress(OSError):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if (folder / name).exists() or os.access(folder, os.W_OK):
                    return _built(folder / name)
        return _built(_temporary_folder() / name)


def is_sample(index: Path) -> bool:
    return index.name.startswith("sample-") and index.name == _sample_name()


def _sample_name() -> str:
    """Another model, corpus or install has another name, so no stale index is ever used."""
    with ZipFile(bundled("default.tagger")) as model:  # its checksums save reading it
        digest = hashlib.sha256(repr([each.CRC for each in model.infolist()]).encode())
    for path in sample_files():
        digest.update(os.fsencode(path) + path.read_bytes())
    return f"sample-{FORMAT_VERSION}-{digest.hexdigest()[:16]}.db"


def _built(path: Path) -> Path:
    if not path.exists():
        from tagger.materials.indexing import update

        note("Indexing the sample corpus, once.")
        with replacing(path) as temporary:
            update(temporary, sample_files())
    return path


@cache
def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="tsgkit-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
