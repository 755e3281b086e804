"""The manual's recipes for clusters. `test_slurm` runs the one for Slurm."""

import os
import re
import secrets
import shutil
import subprocess
import tempfile

import pytest
import yaml

from tests.run.corpora import ROOT, extract, parts_of, rows_of, summaries_of, write_mixture
from tests.run.processes import PATIENCE, started
from tests.run.recipes import recipe

#: With its own process ids, nothing outlives the program.
APART = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


def test_nodes_from_ray_start_may_join_late_and_be_killed(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*APART, "true"], check=False).returncode:
        pytest.skip("needs a network namespace")
    extract(write_mixture(tmp_path / "in"), tmp_path / "threads", workers=2)
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    # pytest's own folders are too long for Ray's sockets.
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        environment = {
            "HOME": str(tmp_path),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache")),
            "RAY_TMPDIR": short,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "none",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": None,
            "RAY_worker_niceness": "0",
            # By default, the head takes 15 seconds to give up on a node.
            "RAY_health_check_initial_delay_ms": "0",
            "RAY_health_check_period_ms": "200",
        }
        with started(
            "tests.run.changing_cluster", [], environment, APART, cwd=tmp_path, stdout=subprocess.PIPE
        ) as run:
            assert run.communicate(timeout=PATIENCE)[0].split() == ["1"]
    assert rows_of(tmp_path / "ray").equals(rows_of(tmp_path / "threads"))
    assert summaries_of(tmp_path / "ray")[0]["executor"] == "ray"
    assert parts_of(tmp_path / "ray") == parts_of(tmp_path / "threads")


def test_every_container_on_kubernetes_has_the_token_and_the_images_ray():
    cluster, job = (document["spec"] for document in yaml.safe_load_all(recipe("yaml")))
    groups = [cluster["headGroupSpec"], *cluster["workerGroupSpecs"], job["jobTemplate"]["spec"]]
    containers = [group["template"]["spec"]["containers"][0] for group in groups]
    for container in [cluster["autoscalerOptions"], *containers]:
        # KubeRay gives its init container `env`, but not `envFrom`.
        assert {"RAY_AUTH_MODE", "RAY_AUTH_TOKEN"} <= {variable["name"] for variable in container["env"]}
    assert f"ARG RAY_VERSION={cluster['rayVersion']}\n" in (ROOT / "Dockerfile").read_text()


def test_the_image_compiles_kernels_on_samples_that_exist():
    samples = re.findall(r" /samples/(\S+)", (ROOT / "Dockerfile").read_text())
    assert samples and all((ROOT / "data/samples" / name).exists() for name in samples)
