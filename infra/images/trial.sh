# shellcheck shell=bash
# What check.sh runs inside an image: all that the chart and the Compose file count on.
set -eux

test "$(id -u):$(id -g)" = 1000:1000
test -f ~/ray_bootstrap_config.yaml
hash wget serve
pip check
mlflow --version
cospeech-server --help >/dev/null
python -c "import boto3, psycopg, ray.serve, ray.train.torch, cospeech.features.store"

python -m cospeech.demo /tmp/demo
cospeech dub /tmp/demo/talk.mp4 --script /tmp/demo/talk.srt -o /tmp/demo/dub.mp4
test -s /tmp/demo/dub.mp4

export RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 # loopback is all the network that there is
ray start --head --num-cpus 1 --object-store-memory 100000000
python -c "import ray; ray.init('auto'); assert ray.get(ray.remote(lambda: 1).remote()) == 1"
