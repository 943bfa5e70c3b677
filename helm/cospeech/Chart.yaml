apiVersion: v2
name: cospeech
description: Batch dubbing that follows the speaker's hands, on Ray Serve and Kafka
type: application
version: 0.1.0
appVersion: 0.1.0
# For the sleep before a pod stops. The suffix admits the clouds' own version names.
kubeVersion: ">=1.30.0-0"
annotations:
  # The release of Ray in the images, which KubeRay must be told.
  rayVersion: 2.61.0
