"""A program that keeps two Ray nodes alive, and writes where they are into the folder that it is given.

`ray start` adds a node only to a cluster that listens on every interface. Ray's test cluster has the same
processes, and can stay on loopback.
"""

import json
import os
import signal
import sys
from pathlib import Path

from ray.cluster_utils import Cluster

from prosa.run.ray.private import leave_out_api_server

if __name__ == "__main__":
    leave_out_api_server()
    folder, cluster = Path(sys.argv[1]), Cluster()
    common = {"resources": {"TPU": 0}, "object_store_memory": 100_000_000}
    os.environ["TEST_NODE"] = "head"
    cluster.add_node(**common, include_dashboard=False)
    os.environ["TEST_NODE"] = "second"
    cluster.add_node(**common)
    (folder / "draft").write_text(json.dumps({"address": cluster.address}))
    (folder / "draft").rename(folder / "nodes.json")
    signal.pause()
