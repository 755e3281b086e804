"""Cloud storage: which URLs name it, and how PyArrow is connected to S3, Google's store and Azure's.

Credentials and endpoints come from the environment alone, so a URL is safe to show and to store.
"""

import contextlib
import functools
import os
import re
import threading
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from prosa.corpus.messages import first_line
from prosa.errors import InputError

#: One letter is a Windows drive. A `Path` turns a URL's two slashes into one, and on Windows reverses it.
_ANY_URL = re.compile(r"([A-Za-z][\w+.:-]+):[/\\]")
_BUCKET_URL = re.compile(
    r"(?:(?:s3|gs)://[\w.-]+|az://[\w$-]+|abfss?://[\w$-]+(?:@\w+\.(?:dfs|blob)\.[\w.-]+)?)(?=/|\Z)"
)
#: A signature or one of PyArrow's settings. Any other question mark is a wildcard or part of a name.
_QUERY = re.compile(
    r"[?&](?:sig|signature|password|region|scheme|enable_tls|endpoint_override|credential_kind"
    r"|x-(?:amz|goog)-[\w-]+|\w+_(?:key|secret|token|authority))=",
    re.IGNORECASE,
)
#: Google's library would keep trying for 15 minutes, even without credentials.
_GOOGLE_PATIENCE = timedelta(seconds=30)
_NO_METADATA = "AWS_EC2_METADATA_DISABLED"
_connecting = threading.Lock()


def is_remote(location: str) -> bool:
    """Whether a location is in a bucket. Any other URL is refused here, so that none is taken for a path."""
    if not (url := _ANY_URL.match(location)):
        return False
    if _BUCKET_URL.match(location) and not _QUERY.search(location):
        return True
    # The rest of a URL can hold a password.
    raise InputError(
        f"{url[1]}:// cannot be used as given: Prosa takes paths, and s3://BUCKET/..., gs://BUCKET/... or "
        "az://CONTAINER/... as a string. Keys, tokens, regions and endpoints go in environment variables."
    )


def open_bucket(url: str) -> tuple["Bucket", str]:
    """The bucket of a URL, and the URL's path in it, which starts with the bucket's name."""
    scheme, _, authority, *keys = url.split("/")
    with _connecting:
        bucket = _bucket(scheme, authority)
    return bucket, "/".join([authority.partition("@")[0], *keys]).rstrip("/")


class Bucket:
    """A PyArrow file system whose every failure is an `OSError` of one line, without secrets."""

    def __init__(self, system: Any, root: str) -> None:
        self._system, self._root = system, root

    def __getattr__(self, method: str) -> Any:
        return _plain_errors()(getattr(self._system, method))

    def url(self, path: str) -> str:
        """The URL of a path that a listing gave."""
        _, slash, key = path.partition("/")
        return self._root + slash + key

    def read(self, path: str) -> bytes:
        with _plain_errors(), self._system.open_input_stream(path, compression=None) as stream:
            return stream.read()

    def move(self, old: str, new: str) -> None:
        """PyArrow's own `move` is not implemented for Azure accounts without real folders."""
        self.copy_file(old, new)
        self.delete_file(old)


class _GoogleBucket(Bucket):
    def get_file_info(self, wanted: Any) -> Any:
        """Here PyArrow's listing of one folder leaves out those below it, unless PyArrow made them."""
        from pyarrow import fs

        with _plain_errors():
            if not isinstance(wanted, fs.FileSelector) or wanted.recursive:
                return self._system.get_file_info(wanted)
            below = fs.FileSelector(wanted.base_dir, wanted.allow_not_found, recursive=True)
            entries = {}
            for entry in self._system.get_file_info(below):
                end = entry.path.find("/", len(wanted.base_dir) + 1)
                path = entry.path if end < 0 else entry.path[:end]
                entries[path] = entry if end < 0 else fs.FileInfo(path, fs.FileType.Directory)
            return list(entries.values())


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        kind = FileNotFoundError if isinstance(error, FileNotFoundError) else OSError
        raise kind(first_line(error)) from None


@functools.cache
def _bucket(scheme: str, authority: str) -> Bucket:
    root = f"{scheme}//{authority}"
    if scheme == "gs:":
        return _GoogleBucket(_connect_google(), root)
    return Bucket(_connect_s3(authority) if scheme == "s3:" else _connect_azure(authority), root)


def _setting(*names: str) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)


def _connect_s3(bucket: str) -> Any:
    from pyarrow import fs

    endpoint = _setting("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
    region = _setting("AWS_REGION", "AWS_DEFAULT_REGION")
    # The machine's role is of no use beside keys, nor to a server that is not Amazon's.
    needs_no_role = _setting("AWS_ACCESS_KEY_ID") or (endpoint and ".amazonaws.com" not in endpoint)
    with _plain_errors(), _without_metadata_service() if needs_no_role else contextlib.nullcontext():
        if not (endpoint or region):
            region = fs.resolve_s3_region(bucket)
        return fs.S3FileSystem(endpoint_override=endpoint, region=region)


@contextlib.contextmanager
def _without_metadata_service() -> Iterator[None]:
    """Amazon's library has no other switch, and reads this one as a client is made. The user's value wins."""
    is_ours = _NO_METADATA not in os.environ
    os.environ.setdefault(_NO_METADATA, "true")
    try:
        yield
    finally:
        if is_ours:
            del os.environ[_NO_METADATA]


def _connect_google() -> Any:
    from pyarrow import fs

    settings: dict[str, Any] = {}
    if emulator := _setting("STORAGE_EMULATOR_HOST"):
        scheme, _, host = emulator.rstrip("/").rpartition("://")
        settings = {"anonymous": True, "scheme": scheme or "http", "endpoint_override": host}
    with _plain_errors():
        return fs.GcsFileSystem(retry_time_limit=_GOOGLE_PATIENCE, **settings)


def _connect_azure(authority: str) -> Any:
    from pyarrow import fs

    pairs = (pair.partition("=") for pair in os.environ.get("AZURE_STORAGE_CONNECTION_STRING", "").split(";"))
    given = {name.strip().lower(): value for name, _, value in pairs}
    account = given.get("accountname") or _setting("AZURE_STORAGE_ACCOUNT")
    key = given.get("accountkey") or _setting("AZURE_STORAGE_KEY")
    token = given.get("sharedaccesssignature") or _setting("AZURE_STORAGE_SAS_TOKEN")
    endpoint = given.get("blobendpoint") or _setting("AZURE_STORAGE_SERVICE_ENDPOINT")
    scheme, server = "https", f".blob.{given.get('endpointsuffix', 'core.windows.net')}"
    if endpoint:
        scheme, account, server = _split_azure_endpoint(endpoint)
    if host := authority.partition("@")[2]:
        _, named, named_server = _split_azure_endpoint(f"https://{host}")
        if account not in (None, named) and (key or token or endpoint):
            raise InputError(f"the URL names the Azure account {named}, but AZURE_STORAGE_* is for {account}")
        account, server = named, server if endpoint else named_server
    if not account:
        raise InputError("Azure needs an account: set AZURE_STORAGE_ACCOUNT or _CONNECTION_STRING")
    if not (key or token or server.startswith(".")):  # PyArrow would ask Azure itself for credentials.
        raise InputError("this Azure endpoint needs AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN")
    with _plain_errors():
        return fs.AzureFileSystem(
            account,
            account_key=key,
            sas_token=f"?{token.lstrip('?')}" if token and not key else None,
            blob_storage_scheme=scheme,
            blob_storage_authority=server,
            # PyArrow asks this second server whether the account has real folders.
            dfs_storage_scheme=scheme,
            dfs_storage_authority=server.replace(".blob.", ".dfs.", 1),
        )


def _split_azure_endpoint(endpoint: str) -> tuple[str, str, str]:
    """Its scheme, account and server. The account is the path, or else the start of the host's name."""
    url = urlsplit(endpoint)
    if url.scheme not in ("http", "https") or not url.netloc or url.query or "@" in url.netloc:
        raise InputError("Azure's endpoint must be https://ACCOUNT.HOST or https://HOST/ACCOUNT")
    if account := url.path.strip("/"):
        return url.scheme, account, url.netloc
    account, dot, domain = url.netloc.partition(".")
    return url.scheme, account, (dot + domain).replace(".dfs.", ".blob.", 1)
