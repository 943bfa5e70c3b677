# Prometheus rules for the keeper's metrics, scraped as job="cospeech". Each keeps the `namespace`
# label, if there is one, so that two installs on one Prometheus are judged apart.
groups:
  - name: cospeech
    rules:
      - alert: CospeechKeeperDown
        expr: max by (namespace) (up{job="cospeech"}) == 0 or absent(up{job="cospeech"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The keeper does not answer.
          description: >-
            No job starts or moves between stages without it, and the other alerts are blind.
            Read the keeper's log and its pod's events. If it is running, check that Prometheus
            may reach its port. Jobs go on by themselves when it is back.

      - alert: CospeechServerDown
        expr: min by (namespace, server) (cospeech_server_up) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The keeper cannot use {{ $labels.server }}.
          description: >-
            Check that the server is running, that its volume is not full, and that its password
            or certificate has not changed. The services reconnect by themselves. Then run
            `cospeech jobs retry` on any job that failed meanwhile.

      - alert: CospeechJobStuck
        expr: max by (namespace) (cospeech_stalled_seconds) > 15 * 60
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A running job has made no progress for {{ $value | humanizeDuration }}.
          description: >-
            Find the stage with a backlog and no finished tasks on the Stages dashboard, and read
            its log, where each line has the job's id. Restart a replica that hangs: its task goes
            to another. If the job itself is at fault, stop it with `cospeech jobs cancel`.

      - alert: CospeechJobsNotStarting
        expr: >-
          max by (namespace) (cospeech_jobs{state="queued"}) > 0
          and max by (namespace) (cospeech_jobs{state="running"}) == 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} jobs are queued and none is running."
          description: >-
            The keeper starts jobs, so read its log. Check that the migration and the topics were
            made after the last upgrade, and that the ingest consumer is running.

      - alert: CospeechJobsFailing
        expr: >-
          sum by (namespace) (increase(cospeech_jobs_finished_total{state="failed"}[30m]))
          / sum by (namespace) (increase(cospeech_jobs_finished_total{state!="cancelled"}[30m]))
          > 0.25
          and sum by (namespace) (increase(cospeech_jobs_finished_total{state="failed"}[30m])) >= 5
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of the jobs that ended in 30 minutes failed."
          description: >-
            `cospeech jobs show` gives a job's error. One that names the video or the script is
            for the job's owner to mend. Otherwise mend the stage that the Stages dashboard shows
            failing, and run `cospeech jobs retry`.

      - alert: CospeechLagGrowing
        expr: >-
          max by (namespace, stage) (cospeech_lag) > 20
          and max by (namespace, stage) (deriv(cospeech_lag[10m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The lag of {{ $labels.stage }} has grown for 15 minutes, to {{ $value }} tasks.
          description: >-
            Look at the stage's replicas on the Stages dashboard. If they are at their maximum,
            raise it; a stage uses no more replicas than its topic has partitions. If they are
            below it, look for pods that wait for a CPU or a GPU.

      # Each token has only so many jobs in flight, so a lasting overload levels the lag off.
      - alert: CospeechQueueGrowing
        expr: >-
          max by (namespace) (cospeech_jobs{state="queued"}) > 100
          and max by (namespace) (deriv(cospeech_jobs{state="queued"}[30m])) > 0
        for: 2h
        labels:
          severity: warning
        annotations:
          summary: The queue has grown for two hours, to {{ $value }} jobs.
          description: >-
            Jobs arrive faster than they end. Give more replicas to the stage with the most lag on
            the Stages dashboard. If no stage lags, let each token run more jobs at once.

      - alert: CospeechStageHasNoReplica
        expr: >-
          max by (namespace, stage) (cospeech_backlog) > 0
          and max by (namespace, stage) (cospeech_replicas) == 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.stage }} has {{ $value }} tasks and no replica."
          description: >-
            Look for pods that are pending or restarting, and run `serve status` on Ray's head.
            A replica that was promised a GPU and finds none refuses to start, and says so in its
            log. The tasks wait, and none is lost.

      - alert: CospeechDeadLetters
        expr: sum by (namespace, stage) (increase(cospeech_dead_letters_total[30m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.stage }} gave up on a task in the last 30 minutes."
          description: >-
            The task failed on every attempt, which fails its own job and no other. Read the error
            with `cospeech jobs show`, and search the stage's log for the job's id. If the replica
            was killed, give it more memory. Then run `cospeech jobs retry`.

      - alert: CospeechModelLoadFailing
        expr: sum by (namespace) (increase(cospeech_model_load_failures_total[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: A registered model could not be loaded.
          description: >-
            Search the logs for the model's version, and check that MLflow and the store of its
            files can be reached. If the champion's own files are damaged, run
            `cospeech models rollback`.

      # A version that was just promoted has no past, so the yardstick is all versions together.
      # With 200 strokes on each side, chance alone seldom moves the share by a fifth.
      - alert: CospeechQualityDrop
        expr: >-
          sum by (namespace, model) (increase(cospeech_strokes_met_total[1h]))
          / (sum by (namespace, model) (increase(cospeech_strokes_total[1h])) >= 200)
          < on (namespace) group_left () 0.8 * (
            sum by (namespace) (increase(cospeech_strokes_met_total[1d] offset 1h))
            / (sum by (namespace) (increase(cospeech_strokes_total[1d] offset 1h)) >= 200)
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            Model {{ $labels.model }} put a word on {{ $value | humanizePercentage }} of the last
            hour's strokes, over a fifth less than the day before.
          description: >-
            Compare the versions on the Quality dashboard. If the drop began with a promotion, run
            `cospeech models rollback`. If not, the videos or scripts have changed: fetch a recent
            job and open its report, which lists the lines that need attention.
