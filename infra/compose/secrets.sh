#!/bin/sh
# Makes the trial's secrets, once, and prints the client's settings: eval "$(sh secrets.sh)"
set -eu
cd "$(dirname "$0")"

umask 077
touch .env
for name in ADMIN_TOKEN GRAFANA_PASSWORD POSTGRESQL_PASSWORD REDIS_PASSWORD S3_SECRET_KEY; do
    # One that exists is kept, since the volumes remember it.
    if ! grep -q "^$name=" .env; then
        echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')" >>.env
    fi
done

setting() {
    sed -n "s/^$1=//p" .env
}
port=${API_PORT:-$(setting API_PORT)}
echo "export COSPEECH_URL=http://127.0.0.1:${port:-8000} COSPEECH_TOKEN=$(setting ADMIN_TOKEN)"
