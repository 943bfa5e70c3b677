# shellcheck shell=bash
# What check.sh runs inside an image: all that the chart and the Compose file count on.
set -eux

test "$(id -u):$(id -g)" = 1000:1000
test -f ~/ray_bootstrap_config.yaml
hash wget ray serve
pip check
cospeech-server --help >/dev/null
python -c "
import boto3, psycopg, ray.train.torch, cospeech.features.store, cospeech.evaluation.run
import cospeech_services.api, cospeech_services.keeper, cospeech_services.serve
import ray.autoscaler._private.kuberay.run_autoscaler, ray.dashboard.optional_deps"

python -m cospeech.demo /tmp/demo
cospeech dub /tmp/demo/talk.mp4 --script /tmp/demo/talk.srt -o /tmp/demo/dub.mp4
test -s /tmp/demo/dub.mp4

# The bundled MLflow runs from this image too.
MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false MLFLOW_MODEL_CATALOG_URI='' mlflow server --workers 1 \
    --backend-store-uri sqlite:////tmp/mlflow.db --artifacts-destination /tmp/artifacts &
wget -qO- --retry-connrefused --waitretry 2 --tries 150 http://127.0.0.1:5000/health
