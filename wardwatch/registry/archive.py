"""The file of an exported model: a zip archive whose manifest has the SHA-256 of every other member."""

import hashlib
import re
import zipfile
import zlib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, StringConstraints, ValidationError

from wardwatch.core.errors import WardwatchError
from wardwatch.core.files import replace_atomically
from wardwatch.storage.integrity import measure_file_sizes
from wardwatch.storage.models import MODEL_RECORD_DIRECTORY
from wardwatch.storage.registry import OperatingPoint
from wardwatch.storage.versions import VERSION_FILE

MANIFEST_FILE = "manifest.json"
CARD_FILE = "card.html"
METRICS_FILE = f"{MODEL_RECORD_DIRECTORY}/metrics.json"
MAX_MEMBER_COUNT = 2000
MAX_TOTAL_BYTES = 1024**3
# Parsed JSON takes many times its size in memory.
MAX_JSON_BYTES = 64 * 1024**2
# None of these formats contains code.
_MODEL_FILE_NAME = re.compile(r"(\w{1,64}/){0,16}\w{1,64}\.(json|ubj|tflite|skops)", re.ASCII)

Text = Annotated[str, StringConstraints(pattern=r"^\P{C}*$", max_length=4000)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.+]{1,64}$")]


class InvalidArchiveError(WardwatchError):
    """The message completes the sentence "The file cannot be imported: "."""


class Manifest(BaseModel, extra="forbid"):
    format: Literal[1] = 1
    study: Name
    version: Name
    """The model's id in the home that exported it."""
    release: Name
    settings: dict[str, Any]
    operating_point: OperatingPoint | None
    files: dict[str, str] = {}


class SharedMetrics(BaseModel):
    """The entries of a model's metrics.json that leave its home."""

    title: Text
    verdict: Text
    synthetic: bool
    headline: dict[Text, int | float | None]
    intervals: dict[Text, tuple[float | None, float | None]]
    shown: dict[Text, Text]
    facts: dict[Text, Text]
    limitations: list[Text]
    thresholds: list[dict[Name, float | None]] = []


def is_model_file(name: str) -> bool:
    """Whether an archive may contain a model's file of this relative path."""
    is_reserved = name in (VERSION_FILE, MANIFEST_FILE) or name.startswith(f"{MODEL_RECORD_DIRECTORY}/")
    return name == METRICS_FILE or (bool(_MODEL_FILE_NAME.fullmatch(name)) and not is_reserved)


def write_archive(manifest: Manifest, directory: Path, file: Path) -> None:
    """Archive every file below `directory`. Members carry no time or owner."""
    contents = {name: (directory / name).read_bytes() for name in measure_file_sizes(directory)}
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    manifest_json = manifest.model_copy(update={"files": digests}).model_dump_json(indent=1).encode()
    with replace_atomically(file) as temporary_path, zipfile.ZipFile(temporary_path, "w") as archive:
        for name, content in {MANIFEST_FILE: manifest_json, **contents}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def extract_archive(file: Path, output_directory: Path) -> Manifest:
    """Verify an untrusted archive, and extract all but its manifest and its card."""
    try:
        with zipfile.ZipFile(file) as archive:
            require_within_limits(archive)
            manifest = _read_manifest(archive)
            for name, digest in manifest.files.items():
                content = archive.read(name)
                if hashlib.sha256(content).hexdigest() != digest:
                    raise InvalidArchiveError(f"{name} does not match its checksum.")
                if name != CARD_FILE:
                    (output_directory / name).parent.mkdir(parents=True, exist_ok=True)
                    (output_directory / name).write_bytes(content)
    except zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError:
        raise InvalidArchiveError("it is damaged, or was not written by `wardwatch models export`.") from None
    return manifest


def require_within_limits(archive: zipfile.ZipFile) -> None:
    """zipfile reads no more of a deflated member than its declared size."""
    members = archive.infolist()
    if len(members) > MAX_MEMBER_COUNT:
        raise InvalidArchiveError(f"it has more than {MAX_MEMBER_COUNT:,} members.")
    if sum(member.file_size for member in members) > MAX_TOTAL_BYTES:
        raise InvalidArchiveError(f"it expands to more than {MAX_TOTAL_BYTES:,} bytes.")
    for member in members:
        is_encrypted = member.flag_bits & 1
        if is_encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidArchiveError(
                f"{member.filename!a} is encrypted, or compressed other than by deflate."
            )
        if member.filename.endswith(".json") and member.file_size > MAX_JSON_BYTES:
            raise InvalidArchiveError(f"{member.filename!a} is larger than {MAX_JSON_BYTES:,} bytes.")


def parse_member[Schema: BaseModel](schema: type[Schema], name: str, content: bytes) -> Schema:
    try:
        return schema.model_validate_json(content)
    except ValidationError as error:
        location = ".".join(map(str, error.errors()[0]["loc"]))
        raise InvalidArchiveError(f"{name} is invalid at {location or 'its top level'!a}.") from None


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    names = archive.namelist()
    if MANIFEST_FILE not in names:
        raise InvalidArchiveError(f"it has no {MANIFEST_FILE}.")
    for name in names:
        if name not in (MANIFEST_FILE, CARD_FILE) and not is_model_file(name):
            raise InvalidArchiveError(f"a model cannot have a member named {name!a}.")
    manifest = parse_member(Manifest, MANIFEST_FILE, archive.read(MANIFEST_FILE))
    if sorted(names) != sorted([MANIFEST_FILE, *manifest.files]):
        raise InvalidArchiveError(f"its members differ from those that {MANIFEST_FILE} lists.")
    return manifest
