"""Emulators of the three stores on loopback, with environments in which nothing looks further."""

import base64
import contextlib
import importlib.util
import os
import secrets
import shutil
import subprocess
import tempfile

import pytest

from prosa.corpus import filesystem
from tests.run.processes import free_port, is_listening, kill_session, started, wait_until

AZURE_ACCOUNT, AZURE_KEY = "school", base64.b64encode(b"a key for the tests").decode()
_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def settings(ports):
    """The variables that lead Prosa to the emulators."""
    s3, google, azure = (f"http://127.0.0.1:{ports[scheme]}" for scheme in ("s3", "gs", "az"))
    return {
        "AWS_ENDPOINT_URL": s3,
        "AWS_ENDPOINT_URL_S3": s3,
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "STORAGE_EMULATOR_HOST": google,
        "GOOGLE_CLOUD_PROJECT": "tests",
        "AZURE_STORAGE_CONNECTION_STRING": (
            f"AccountName={AZURE_ACCOUNT};AccountKey={AZURE_KEY};BlobEndpoint={azure}/{AZURE_ACCOUNT};"
        ),
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


class Stores(contextlib.ExitStack):
    """Starts each emulator when a test first needs it."""

    def __init__(self):
        super().__init__()
        self.ports = {scheme: free_port() for scheme in ("s3", "gs", "az")}
        self._running = set()

    def new_bucket(self, scheme):
        if scheme not in self._running:
            port = self.ports[scheme]
            server = getattr(self, f"_start_{scheme}")(port)
            wait_until(lambda: is_listening(port), server)
            self._running.add(scheme)
        bucket = Bucket(scheme)
        if scheme == "s3":
            from pyarrow import fs

            endpoint = f"http://127.0.0.1:{self.ports[scheme]}"
            fs.S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True).create_dir(bucket.name)
        else:
            filesystem(bucket.url)[0].create_dir(bucket.name)
        return bucket

    def _start_s3(self, port):
        return self.enter_context(started("moto.server", ["-H", "127.0.0.1", "-p", port], **_QUIET))

    def _start_gs(self, port):
        if not importlib.util.find_spec("gcp_storage_emulator"):
            pytest.skip("needs gcp-storage-emulator")
        arguments = ["start", "--host", "127.0.0.1", "--port", port, "--in-memory"]
        return self.enter_context(started("gcp_storage_emulator", arguments, **_QUIET))

    def _start_az(self, port):
        if not (program := shutil.which("azurite-blob")):
            pytest.skip("needs Azurite on PATH: npm install -g azurite")
        arguments = ["--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent"]
        server = subprocess.Popen(
            [program, "--blobHost", "127.0.0.1", "--blobPort", str(port), *arguments],
            env={**os.environ, "AZURITE_ACCOUNTS": f"{AZURE_ACCOUNT}:{AZURE_KEY}"},
            cwd=self.enter_context(tempfile.TemporaryDirectory()),
            start_new_session=True,
            **_QUIET,
        )
        self.callback(kill_session, server)
        return server


class Bucket:
    def __init__(self, scheme):
        self.name = f"essays-{secrets.token_hex(4)}"
        self.url = f"{scheme}://{self.name}"

    def put(self, key, content):
        system, path = filesystem(f"{self.url}/{key}")
        with system.open_output_stream(path) as stream:
            stream.write(content)

    def files(self, prefix=""):
        """The content of every object under a prefix, by its name there."""
        from pyarrow import fs

        system, path = filesystem(f"{self.url}/{prefix}")
        listed = system.get_file_info(fs.FileSelector(path, recursive=True))
        return {file.path[len(path) + 1 :]: system.read(file.path) for file in listed if file.is_file}

    def download(self, prefix, folder):
        for name, content in self.files(prefix).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder
