# The image of every cospeech service. build.sh builds it once for each FLAVOUR.
ARG BASE=python:3.14.9-slim-trixie

FROM ${BASE} AS builder
ARG PIP_INDEX_URL
# A read-only root cannot keep bytecode, so without this every start would compile PyTorch.
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /src
COPY infra/system.sh infra/uv.sh infra/
RUN sh infra/uv.sh venv /opt/cospeech
COPY pyproject.toml constraints.txt ./

FROM builder AS libraries
# PyTorch's usual wheels bring CUDA's libraries with them, so no NVIDIA base image is needed.
ARG FLAVOUR=cpu
RUN case "$FLAVOUR" in \
        cpu) export UV_TORCH_BACKEND=cpu ;; \
        cuda) ;; \
        *) echo "FLAVOUR must be cpu or cuda, not $FLAVOUR." >&2 && exit 1 ;; \
    esac \
    && sh infra/uv.sh pip install --python /opt/cospeech --constraints constraints.txt \
        --requirements pyproject.toml --extra stack

# A layer of its own, so that a change to the code does not send gigabytes to every node.
FROM builder AS project
COPY README.md ./
COPY models models
COPY pipelines pipelines
COPY services services
RUN sh infra/uv.sh pip install --python /opt/cospeech --no-deps .

FROM ${BASE}
# KubeRay's probes call wget, and its login shells would drop the PATH that is set below.
# Without ray_bootstrap_config.yaml, Ray asks the clouds' metadata addresses where it runs.
RUN --mount=type=bind,source=infra/system.sh,target=/mnt/system.sh \
    sh /mnt/system.sh libraries && sh /mnt/system.sh wget \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 1000 cospeech \
    && useradd --uid 1000 --gid 1000 --no-log-init --no-create-home cospeech \
    && install -d /home/cospeech && echo "{}" > /home/cospeech/ray_bootstrap_config.yaml \
    && install -d -o 1000 -g 1000 /var/cache/cospeech \
    && echo "PATH=/opt/cospeech/bin:\$PATH" > /etc/profile.d/cospeech.sh
COPY --from=libraries /opt/cospeech /opt/cospeech
COPY --from=project /opt/cospeech /opt/cospeech

ENV PATH=/opt/cospeech/bin:$PATH HOME=/home/cospeech PYTHONUNBUFFERED=1
# Only these two folders are written to.
ENV COSPEECH_CACHE=/var/cache/cospeech \
    XDG_CACHE_HOME=/tmp/.cache XDG_CONFIG_HOME=/tmp/.config XDG_DATA_HOME=/tmp/.data \
    CUDA_CACHE_PATH=/tmp/.cache/cuda
# Ray reports even that its statistics are off, unless it has no URL to report to.
ENV RAY_USAGE_STATS_ENABLED=0 MLFLOW_DISABLE_TELEMETRY=true HF_HUB_DISABLE_TELEMETRY=1 \
    AWS_EC2_METADATA_DISABLED=true PIP_DISABLE_PIP_VERSION_CHECK=1 RAY_USAGE_STATS_REPORT_URL=off
# GKE mounts the driver in /usr/local/nvidia. NVIDIA_VISIBLE_DEVICES stays unset, or a pod that
# asked for no GPU would see them all. PyTorch's just-in-time kernels would need a C compiler.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    TORCH_DISABLE_NATIVE_JIT=1

LABEL org.opencontainers.image.title=cospeech
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
# Not /tmp: Python would import from a folder that holds what users upload.
WORKDIR /home/cospeech
CMD ["cospeech-server", "--help"]
