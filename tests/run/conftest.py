import secrets
import subprocess

import pytest

from prosa.corpus import filesystem
from tests.run.processes import free_port, is_listening, started, wait_until


@pytest.fixture(scope="session")
def s3_server():
    """An S3 server on loopback, and an environment in which nothing looks further for credentials."""
    port = free_port()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_REGION": "us-east-1",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        with started("moto.server", ["-H", "127.0.0.1", "-p", port], **quiet) as server:
            wait_until(lambda: is_listening(port), server)
            yield f"http://127.0.0.1:{port}"


class Bucket:
    def __init__(self, endpoint):
        from pyarrow import fs

        self.name = f"essays-{secrets.token_hex(4)}"
        self.url = f"s3://{self.name}"
        fs.S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True).create_dir(self.name)

    def put(self, key, content):
        system, path = filesystem(f"{self.url}/{key}")
        with system.open_output_stream(path) as stream:
            stream.write(content)

    def download(self, prefix, folder):
        from pyarrow import fs

        system, path = filesystem(f"{self.url}/{prefix}")
        folder.mkdir()
        fs.copy_files(path, str(folder), source_filesystem=system, use_threads=False)
        return folder


@pytest.fixture
def bucket(s3_server):
    return Bucket(s3_server)
