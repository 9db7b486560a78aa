"""Universal Dependencies treebanks by short name, from the archive of each repository's release tag."""

import gzip
import re
import shutil
import tarfile
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from arcwise.errors import DataError, UsageError
from arcwise.progress import SILENT, Progress
from arcwise.system.config import CONFIGS, suggest

RELEASE = "2.16"  # configs/ud-treebanks.txt lists this release
ORIGIN = "https://github.com/UniversalDependencies"
SPLITS = ("train", "dev", "test")

_CHUNK = 1 << 16
_RETRIES = 4  # pooch waits 1, 2, 3 and 4 seconds
_PASSING_FAULTS = (408, 429, *range(500, 600))  # HTTP statuses that are worth another try
# Members sit in one top folder. A large split comes in parts, such as de_hdt-ud-train-a-1.conllu.
_SPLIT_MEMBER = re.compile(rf"[^/]+/[^/]+-ud-({'|'.join(SPLITS)})(-[^/]+)?\.conllu")
_NOTICE_MEMBER = re.compile(r"[^/]+/(LICENSE\.txt|README\.md|README\.txt)")


@dataclass(frozen=True)
class Download:
    """A treebank on disk, and what its README says of it."""

    folder: Path
    files: list[Path]
    licence: str | None
    has_text: bool

    @property
    def notice(self) -> str:
        return f"Licence: {self.licence or 'not named in the README'}; see {self.folder / 'LICENSE.txt'}"


def repositories() -> dict[str, str]:
    """The repository of each treebank of the release, by short name."""
    lines = (CONFIGS / "ud-treebanks.txt").read_text("utf-8").splitlines()
    languages = (line.split() for line in lines if not line.startswith("#"))
    return {f"{code}_{name.lower()}": f"UD_{language}-{name}" for code, language, *names in languages for name in names}


def short_name(name: str) -> str:
    """The short name of a treebank given by that or by its repository, in any case."""
    known = repositories()
    wanted = name.lower().replace("-", "_").replace(" ", "_").removeprefix("ud_")
    of_language = []
    for short, repository in known.items():
        language, _, treebank = repository.lower().removeprefix("ud_").partition("-")
        if wanted in (short, f"{language}_{treebank}"):
            return short
        if wanted in (short.partition("_")[0], language):
            of_language.append(short)
    hint = f"that language has {', '.join(of_language)}." if of_language else suggest(wanted, known)
    raise UsageError(f"UD {RELEASE} has no treebank '{name}'; {hint} (`arcwise download --list` shows all)")


def download(name: str, parent: Path = Path(), *, mirror: str = ORIGIN, progress: Progress = SILENT) -> Download:
    """Puts a treebank in `parent/NAME`, whole or not at all. A folder made by an earlier download is left as it is."""
    name = short_name(name)
    repository = repositories()[name]
    folder = parent / name
    source = f"{repository}, Universal Dependencies {RELEASE}\n".encode()
    if (folder / "SOURCE.txt").is_file() and (folder / "SOURCE.txt").read_bytes() == source:
        progress.note(f"{folder} is already there; remove it to download it again")
        return _describe(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists and is not this download; move it, or choose another folder with -o")
    parent.mkdir(parents=True, exist_ok=True)
    url = f"{mirror.rstrip('/')}/{repository}/archive/refs/tags/r{RELEASE}.tar.gz"
    with tempfile.TemporaryDirectory(prefix=f".{name}.", dir=parent) as scratch:
        archive, unpacked = Path(scratch, "archive.tar.gz"), Path(scratch, name)
        progress.start(f"Downloading {repository} {RELEASE}", None, "bytes")
        _fetch(url, archive, progress)
        try:
            _unpack(archive, unpacked)
        except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise DataError("the archive is damaged or cut short; try again", file=url) from error
        if not any(unpacked.glob("*.conllu")):
            raise DataError("the archive holds no treebank; check the mirror", file=url)
        (unpacked / "SOURCE.txt").write_bytes(source)
        try:
            unpacked.replace(folder)
        except OSError:
            if not (folder / "SOURCE.txt").is_file():  # or else another job has just brought it
                raise
    return _describe(folder)


class _CountingFile:
    """Passes writes on to a file, and their sizes to a `Progress`."""

    def __init__(self, file: BinaryIO, progress: Progress) -> None:
        self._file = file
        self._progress = progress
        self.flush = file.flush

    def write(self, chunk: bytes) -> None:
        self._progress.advance(self._file.write(chunk))


def _fetch(url: str, target: Path, progress: Progress) -> None:
    import pooch
    import requests

    def failure(error: requests.RequestException) -> DataError:
        answer = error.response
        cause = "the connection failed" if answer is None else f"the server says {answer.status_code} {answer.reason}"
        return DataError(f"{cause}; check the network, or use another --mirror", file=url)

    def attempt(url: str, path: str, fetcher: object) -> None:
        """Pooch tries again after any error of requests, so those that would recur leave as ours."""
        try:
            with open(path, "wb") as file:
                pooch.HTTPDownloader(chunk_size=_CHUNK)(url, _CountingFile(file, progress), fetcher)
        except ValueError as error:  # as all of requests' complaints about a URL are
            raise UsageError(f"cannot download {url}: a mirror starts with http:// or https:// and a host") from error
        except requests.HTTPError as error:
            if error.response is not None and error.response.status_code in _PASSING_FAULTS:
                raise
            raise failure(error) from error

    pooch.get_logger().setLevel("WARNING")
    fetcher = pooch.Pooch(target.parent, "", {target.name: None}, {target.name: url}, retry_if_failed=_RETRIES)
    try:
        fetcher.fetch(target.name, downloader=attempt)
    except requests.RequestException as error:
        raise failure(error) from error


def _unpack(archive: Path, folder: Path) -> None:
    """Writes each split as one file, and the notices. No path is taken from the archive."""
    folder.mkdir()
    with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
        for member in sorted(tar, key=lambda member: member.name):
            if split := _SPLIT_MEMBER.fullmatch(member.name):
                name = f"{split[1]}.conllu"
            elif notice := _NOTICE_MEMBER.fullmatch(member.name):
                name = notice[1]
            else:
                continue
            if member.isfile() and (content := tar.extractfile(member)):
                with (folder / name).open("ab") as file:
                    shutil.copyfileobj(content, file)
        while stream.read(_CHUNK):  # gzip verifies its checksum only at the end
            pass


def _describe(folder: Path) -> Download:
    readme = "\n".join(path.read_text("utf-8", "replace") for path in sorted(folder.glob("README.*")))
    metadata = dict(re.findall(r"(?m)^(License|Includes text):[ \t]*(.*\S)", readme))
    files = [path for split in SPLITS if (path := folder / f"{split}.conllu").exists()]
    return Download(folder, files, metadata.get("License"), metadata.get("Includes text") != "no")
