#!/bin/sh
# Builds the images, and pushes them if REPOSITORY is set. Arguments go to the engine's `build`.
set -eu
cd "$(dirname "$0")/../.."

engine=${ENGINE:-docker}
version=${VERSION:-$(sed -n 's/^version = "\(.*\)"$/\1/p' pyproject.toml)}

if ! command -v "$engine" >/dev/null; then
    echo "$engine is not installed. Install Docker, or set ENGINE to podman or buildah." >&2
    exit 1
fi

for flavour in ${FLAVOURS:-cpu cuda}; do
    image=${REPOSITORY:-cospeech}:$version-$flavour
    "$engine" build --platform linux/amd64 --file infra/images/Dockerfile --tag "$image" \
        --build-arg "FLAVOUR=$flavour" ${PIP_INDEX_URL:+--build-arg PIP_INDEX_URL} \
        --label "org.opencontainers.image.version=$version" "$@" .
    [ -z "${REPOSITORY:-}" ] || "$engine" push "$image"
done
