#!/bin/sh
# Installs what the system lacks of one need: python, libraries, chromium, or a program such as ffmpeg.
set -eu

case $(uname -sm) in
    "Linux x86_64" | "Darwin arm64") ;;
    *)
        echo "MediaPipe has no build for $(uname -sm). Use Linux on x86-64, or Apple Silicon." >&2
        exit 1
        ;;
esac

missing=
library() {
    PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -q "$1 .*x86-64" || missing="$missing $2"
}

case $1 in
    python)
        python3 -c "import ensurepip, venv" 2>/dev/null || missing=" python3-venv ca-certificates"
        ;;
    libraries)
        if [ "$(uname)" = Linux ]; then
            # MediaPipe links the first two, and OpenCV, which it imports, the rest.
            library libEGL.so.1 libegl1
            library libGLESv2.so.2 libgles2
            library libGL.so.1 libgl1
            library libglib-2.0.so.0 libglib2.0-0
        fi
        ;;
    chromium)
        # Where there is no apt, the browser tests look for Chrome, and skip without it.
        if command -v apt-get >/dev/null; then
            command -v chromium >/dev/null || command -v chromium-browser >/dev/null ||
                missing=" chromium"
        fi
        ;;
    *) command -v "$1" >/dev/null || missing=" $1" ;;
esac
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "This machine lacks what Debian calls$missing. Install that, then run make again." >&2
    exit 1
fi

sudo=
if [ "$(id -u)" != 0 ]; then
    answer=n
    if [ -t 0 ] && command -v sudo >/dev/null; then
        printf 'Install%s with sudo apt-get? [y/N] ' "$missing" >&2
        read -r answer || answer=n
    fi
    case $answer in
        [yY]*) sudo=sudo ;;
        *)
            echo "This machine lacks some packages. Run: sudo apt-get install$missing" >&2
            exit 1
            ;;
    esac
fi

# One dead third-party source fails the update, but need not stop the install.
$sudo apt-get update -qq || true
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
