"""Which servers the settings lead to, and that secrets stay out of what Prosa says and stores."""

import contextlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pyarrow import fs

import prosa
from prosa.corpus import buckets, filesystem
from prosa.errors import InputError, ProsaError
from tests.run.corpora import essays, extract
from tests.run.processes import PATIENCE


@pytest.fixture
def unset(monkeypatch):
    """No store is configured, and none is remembered."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_", "STORAGE_EMULATOR")):
            monkeypatch.delenv(name)
    monkeypatch.setattr(buckets, "_bucket", buckets._bucket.__wrapped__)


@pytest.fixture
def connect(unset, monkeypatch):
    """Gives what PyArrow would be told for a URL. No client is made."""
    told = {}

    def note(*account, **settings):
        told.update(settings, account=account, no_metadata=os.environ.get("AWS_EC2_METADATA_DISABLED"))

    for name in ("S3FileSystem", "GcsFileSystem", "AzureFileSystem"):
        monkeypatch.setattr(fs, name, note)
    monkeypatch.setattr(fs, "resolve_s3_region", lambda bucket: "looked up")

    def connect(url, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        told["path"] = filesystem(url)[1]
        return told

    return connect


@pytest.mark.parametrize(
    ("variables", "region", "no_metadata"),
    [
        ({}, "looked up", None),
        ({"AWS_REGION": "sa-east-1"}, "sa-east-1", None),
        ({"AWS_DEFAULT_REGION": "sa-east-1", "AWS_ACCESS_KEY_ID": "id"}, "sa-east-1", "true"),
        ({"AWS_ENDPOINT_URL": "https://store.example"}, None, "true"),
        ({"AWS_ENDPOINT_URL": "https://store.example", "AWS_EC2_METADATA_DISABLED": "false"}, None, "false"),
        ({"AWS_ENDPOINT_URL_S3": "https://s3.sa-east-1.amazonaws.com"}, None, None),
    ],
)
def test_s3_looks_up_only_what_it_was_not_given(connect, variables, region, no_metadata):
    told = connect("s3://bucket/x", **variables)
    assert (told["region"], told["no_metadata"]) == (region, no_metadata)
    assert os.environ.get("AWS_EC2_METADATA_DISABLED") == variables.get("AWS_EC2_METADATA_DISABLED")


@pytest.mark.parametrize(
    ("url", "connection", "server"),
    [
        ("az://box/a/b", "AccountName=school;AccountKey=a2V5==", ".blob.core.windows.net"),
        ("abfs://box/a/b", "AccountName=school;EndpointSuffix=example", ".blob.example"),
        ("abfss://box@school.dfs.example/a/b", "", ".blob.example"),
        (
            "az://box/a/b",
            "BlobEndpoint=https://school.blob.example/;SharedAccessSignature=sig=1",
            ".blob.example",
        ),
        ("abfss://box@school.dfs.example/a/b", "BlobEndpoint=https://own:1/school;AccountKey=a2V5", "own:1"),
    ],
)
def test_azures_account_and_both_of_its_servers(connect, url, connection, server):
    told = connect(url, AZURE_STORAGE_CONNECTION_STRING=connection)
    assert (told["account"], told["path"], told["blob_storage_authority"]) == (("school",), "box/a/b", server)
    assert told["dfs_storage_authority"] == server.replace("blob", "dfs")


@pytest.mark.parametrize(
    ("url", "connection", "cause"),
    [
        ("az://box/x", "AccountKey=secret", "needs an account"),
        ("az://box/x", "BlobEndpoint=http://own:1/school", "needs AZURE_STORAGE_KEY"),
        ("az://box/x", "BlobEndpoint=https://school.blob.example/?sig=secret", "endpoint must be"),
        (
            "abfss://box@other.dfs.example/x",
            "AccountName=school;SharedAccessSignature=secret",
            "is for school",
        ),
    ],
)
def test_unusable_azure_settings_are_named(connect, url, connection, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        connect(url, AZURE_STORAGE_CONNECTION_STRING=connection)
    assert "secret" not in str(refusal.value)


@contextlib.contextmanager
def refusing_server():
    """Its address, and the requests that it has refused."""
    requests = []

    class Refuse(BaseHTTPRequestHandler):
        def refuse(self):
            requests.append(self.requestline)
            self.send_response(403)
            self.send_header("Content-Length", "0")
            self.send_header("Connection", "close")
            self.end_headers()

        do_GET = do_HEAD = do_PUT = do_POST = do_CONNECT = refuse

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


ASK_EACH_STORE = """
import contextlib
from prosa.corpus.buckets import open_bucket
for url in ("s3://amazon/x", "gs://google/x", "az://azure/x"):
    bucket, path = open_bucket(url)
    for request in (bucket.get_file_info, bucket.read, bucket.delete_file):
        with contextlib.suppress(OSError):
            request(path)
"""


def test_with_an_endpoint_nothing_else_is_contacted(unset, tmp_path):
    """S3 has no region or keys, and Google no credentials. A second server stands in for all other hosts."""
    with refusing_server() as (store, asked), refusing_server() as (elsewhere, strays):
        variables = {
            "HOME": str(tmp_path),
            "AWS_ENDPOINT_URL": store,
            "STORAGE_EMULATOR_HOST": store,
            "AZURE_STORAGE_CONNECTION_STRING": f"BlobEndpoint={store}/school;AccountKey=a2V5",
            "no_proxy": "127.0.0.1",
            **dict.fromkeys(["AWS_EC2_METADATA_SERVICE_ENDPOINT", "http_proxy", "https_proxy"], elsewhere),
        }
        command = [sys.executable, "-c", ASK_EACH_STORE]
        subprocess.run(command, env=os.environ | variables, check=True, timeout=PATIENCE)
    assert all(any(name in request for request in asked) for name in ("amazon", "google", "azure"))
    assert not strays


def test_a_refused_token_is_not_repeated(unset, monkeypatch, tmp_path):
    essays(1).write_csv(table := tmp_path / "in.csv")
    with refusing_server() as (store, asked):
        monkeypatch.setenv("AZURE_STORAGE_SERVICE_ENDPOINT", f"{store}/school")
        monkeypatch.setenv("AZURE_STORAGE_SAS_TOKEN", "sv=2024-11-04&sig=secret")
        for call in (
            lambda: extract("az://box/in/"),
            lambda: extract(table, "az://box/out"),
            lambda: extract(table, output="az://box/out.csv"),
            lambda: extract(table, labels="az://box/labels.csv"),
            lambda: prosa.load("az://box/m.prosa"),
        ):
            with pytest.raises(ProsaError, match="az://box/") as refusal:
                call()
            assert "secret" not in f"{refusal.value} {refusal.value.__cause__}"
    assert asked and all("sig=secret" in request for request in asked)
