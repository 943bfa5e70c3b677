#!/bin/sh
# Builds the images with no container engine and no registry, and dubs a video in each. Needs root.
# The base image is stood in for by a minimal Debian with the Python of .venv.
set -eu
cd "$(dirname "$0")/../.."

if [ "$(id -u)" != 0 ]; then
    echo "Making a Debian system and entering it need root. Run this with sudo." >&2
    exit 1
fi
sh infra/system.sh buildah
sh infra/system.sh debootstrap

work=$(mktemp -d)
export CONTAINERS_STORAGE_CONF="$work/storage.conf" BUILDAH_ISOLATION=chroot
printf '[storage]\ndriver = "overlay"\ngraphroot = "%s"\nrunroot = "%s"\n' \
    "$work/images" "$work/run" >"$CONTAINERS_STORAGE_CONF"
trap 'buildah rm --all >/dev/null; rm -rf --one-file-system "$work"' EXIT
trap 'exit 1' INT TERM

make_base() {
    root=$work/base
    suite=$(sed -n 's/^ARG BASE=.*-//p' infra/images/Dockerfile)
    python=python$(cat .python-version)
    prefix=$(.venv/bin/python -c "import sys; print(sys.base_prefix)")
    # Only what Python's own modules link, so that a library that the Dockerfile lacks is missed.
    debootstrap --variant=minbase \
        --include=ca-certificates,netbase,libexpat1,libffi8,libreadline8t64,libsqlite3-0 \
        "$suite" "$root" >/dev/null
    tar -C "$prefix" -c --exclude="site-packages/*" "bin/$python" "lib/$python" |
        tar -C "$root/usr/local" -x
    find "$prefix/lib/" -maxdepth 1 -name "lib$python.so*" -exec cp -P {} "$root/usr/local/lib" \;
    ln -s "$python" "$root/usr/local/bin/python3"
    # This machine's certificates, for a network whose proxy has its own.
    cp -r /usr/local/share/ca-certificates "$root/usr/local/share"
    chroot "$root" sh -c "ldconfig && update-ca-certificates" >/dev/null

    base=$(buildah from scratch)
    buildah add --quiet "$base" "$root" /
    buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin "$base"
    buildah commit --quiet --rm "$base" localhost/base >/dev/null
}

# Runs trial.sh as a pod would: the image's user and variables, a read-only root, two volumes.
# It has a network of its own, with nothing on it.
try() {
    container=$(buildah from "$1")
    root=$(buildah mount "$container")
    user=$(buildah inspect --format '{{.OCIv1.Config.User}}' "$container")
    variables=$(buildah inspect --format '{{range .OCIv1.Config.Env}}{{.}} {{end}}' "$container")
    models=$(.venv/bin/python -c "from cospeech.hub.cache import cache_dir; print(cache_dir())")
    unshare --mount --net --pid --fork sh -eu <<END
        ip link set lo up
        mount --bind -o ro "$root" "$root"
        mount -t proc proc "$root/proc"
        mount --rbind /dev "$root/dev"
        mount --rbind /sys "$root/sys"
        for folder in dev/shm tmp var/cache/cospeech; do mount -t tmpfs tmpfs "$root/\$folder"; done
        mount --bind -o ro "$models" "$root/mnt"
        env -i $variables COSPEECH_MODELS=/mnt HF_HUB_OFFLINE=1 \
            chroot --userspec="$user" "$root" bash -lc "\$(cat infra/images/trial.sh)" </dev/null
END
}

make_base
for flavour in ${FLAVOURS:-cpu cuda}; do
    ENGINE=buildah FLAVOURS=$flavour REPOSITORY='' VERSION=check sh infra/images/build.sh \
        --build-arg BASE=localhost/base --pull-never
    try "cospeech:check-$flavour"
    echo "The $flavour image works."
done
