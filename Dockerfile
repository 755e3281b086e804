# The image for the Kubernetes recipe in docs/scheduling.md. From this folder: docker build -t prosa .
FROM python:3.11-slim

# KubeRay's health checks can call wget, and LightGBM needs OpenMP.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 wget \
    && rm -rf /var/lib/apt/lists/*

# This must be the recipe's rayVersion. The extra has the server that takes jobs.
ARG RAY_VERSION=2.61.0
# There is no virtual environment, since KubeRay can start a login shell, which resets PATH.
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir /source "ray[default]==$RAY_VERSION"

# Kernels are normally compiled for one model of processor, and a node with another would compile them again.
# This level has AVX2, which Polars needs as well. For Arm, build with --build-arg CPU=generic.
ARG CPU=x86-64-v3
ENV NUMBA_CPU_NAME=$CPU NUMBA_CPU_FEATURES="" PROSA_CACHE_DIR=/opt/prosa
RUN --mount=type=bind,source=data/samples,target=/samples \
    prosa extract /samples/en --source /samples/story.txt > /dev/null \
    && prosa extract /samples/turma --source /samples/tema.txt > /dev/null \
    && prosa train /samples/essays.csv --label score -o /tmp/model.prosa > /dev/null \
    && prosa score /tmp/model.prosa /samples/en > /dev/null \
    && prosa score essay-pt /samples/turma --source /samples/tema.txt > /dev/null \
    && rm /tmp/model.prosa \
    && chmod -R a+rX "$PROSA_CACHE_DIR"

# With these two settings and the file, Ray contacts neither its makers nor a cloud's metadata address.
# HOME is set so that the file is found under any user id.
ENV RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=none HOME=/home/prosa
RUN useradd --uid 1000 --create-home prosa \
    && echo '{}' > "$HOME/ray_bootstrap_config.yaml" \
    && chmod a+rX "$HOME"

# Otherwise a job's messages reach the pod's log only when it ends.
ENV PYTHONUNBUFFERED=1
# Kubernetes can tell only from a number that the user is not root.
USER 1000
WORKDIR /home/prosa
CMD ["prosa", "--help"]
