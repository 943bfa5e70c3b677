# The programs that `make stack-install` puts in .stack/tools/bin.
channels: [conda-forge, nodefaults]
dependencies:
  - openjdk ==25.0.2
  - maven ==3.9.16
  - minio-server ==2025.01.20.14.49.07
  - postgresql ==18.6
  - prometheus ==2.34.0
  - redis-server ==8.8.0
  # For the tests of the chart and the images.
  - docker-compose ==5.5.1
  - etcd ==3.4.16
  - kubernetes-client ==1.34.3
  - kubernetes-helm ==4.2.0
  - kubernetes-server ==1.34.3
