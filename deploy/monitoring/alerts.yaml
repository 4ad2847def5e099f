# Prometheus rules for servers that are scraped as the job `paintwire`.
groups:
  - name: paintwire
    rules:
      - alert: PaintwireDown
        expr: up{job="paintwire"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: PaintwireNoneReady
        expr: absent(paintwire_ready == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No server is ready.

      - alert: PaintwireRestarting
        expr: changes(process_start_time_seconds{job="paintwire"}[30m]) >= 3
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. Read its log, and check its memory limit."

      - alert: PaintwireStorageFailing
        expr: increase(paintwire_storage_failures_total[10m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} failed to store or load a scene. Check the disk and --disk."

      # Only a server on Vulkan counts batches.
      - alert: PaintwireGpuLost
        expr: paintwire_gpu_active == 0 and paintwire_gpu_batches_total
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} should draw on a GPU, and is drawing on the CPU."

      - alert: PaintwireFramesSlow
        expr: histogram_quantile(0.99, rate(paintwire_frame_delay_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "On {{ $labels.instance }}, over 1% of frames come 250 ms after their commit."

      - alert: PaintwireWorkersSaturated
        expr: rate(paintwire_worker_busy_seconds_total[5m]) / paintwire_workers > 0.9
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The workers of {{ $labels.instance }} are over 90% busy. Add processors or servers."

      - alert: PaintwireServiceThreadSaturated
        expr: rate(paintwire_service_busy_seconds_total[5m]) > 0.8
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The socket thread of {{ $labels.instance }} is over 80% busy. Add servers."

      - alert: PaintwireMemoryNearLimit
        expr: paintwire_memory_bytes / paintwire_memory_limit_bytes > 0.9
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Sessions on {{ $labels.instance }} use over 90% of their memory."

      - alert: PaintwireConnectionsNearLimit
        expr: paintwire_connections / paintwire_connections_limit > 0.9
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has over 90% of its connections in use."

      - alert: PaintwireRefusingForRoom
        expr: rate(paintwire_refusals_total{reason="budget"}[5m]) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} keeps refusing clients for lack of room."
