{{- define "cospeech.kafka" }}
{{- $port := include "cospeech.port" "kafka" }}
env:
  PASSWORD: {{ include "cospeech.secret" (list . "kafka-password") }}
  LOG_DIR: /tmp/logs
  KAFKA_HEAP_OPTS: -XX:MaxRAMPercentage=50
  PROPERTIES: |
    process.roles=broker,controller
    node.id=1
    controller.quorum.voters=1@127.0.0.1:9093
    controller.listener.names=CONTROLLER
    inter.broker.listener.name=SELF
    listeners=CLIENT://:{{ $port }},CONTROLLER://127.0.0.1:9093,SELF://127.0.0.1:9094
    advertised.listeners=CLIENT://{{ include "cospeech.address" (list . "kafka") }},SELF://127.0.0.1:9094
    listener.security.protocol.map=CLIENT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT,SELF:PLAINTEXT
    sasl.enabled.mechanisms=PLAIN
    config.providers=env
    config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider
    listener.name.client.plain.sasl.jaas.config=${env:LOGIN}
    log.dirs=/data/kafka
    auto.create.topics.enable=false
    offsets.topic.replication.factor=1
    transaction.state.log.replication.factor=1
    transaction.state.log.min.isr=1
    share.coordinator.state.topic.replication.factor=1
    share.coordinator.state.topic.min.isr=1
container:
  # The image's own entry point writes into its root.
  command:
    - bash
    - -ec
    - |
      escaped=${PASSWORD//\\/\\\\}
      export LOGIN="org.apache.kafka.common.security.plain.PlainLoginModule required user_cospeech=\"${escaped//\"/\\\"}\";"
      echo "$PROPERTIES" >/tmp/server.properties
      /opt/kafka/bin/kafka-storage.sh format --ignore-formatted --cluster-id Y29zcGVlY2gtY2x1c3Rlcg --config /tmp/server.properties
      exec /opt/kafka/bin/kafka-server-start.sh /tmp/server.properties
  {{- include "cospeech.probes" (list (printf "tcpSocket: {port: %s}" $port)) | nindent 2 }}
{{- end }}

{{- if not .Values.kafka.external.servers }}
{{- include "cospeech.server" (list . "kafka" .Values.kafka.bundled) }}
{{- end }}
