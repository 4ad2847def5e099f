# promtool test rules alerts.test.yaml
# In each case the server `bad` crosses the rule's line, and `good` comes close to it.
rule_files: [alerts.yaml]

tests:
  - name: a server that stays away is down, and one that restarts is not
    interval: 1m
    input_series:
      - { series: 'up{job="paintwire", instance="bad"}', values: 1 0x9 }
      - { series: 'up{job="paintwire", instance="good"}', values: 1 1 0 0 1x6 }
      - { series: 'up{job="other", instance="good"}', values: 0x10 }
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing", instance!=""})
        eval_time: 3m
        exp_samples: [{ labels: '{alertname="PaintwireDown", instance="bad"}', value: 1 }]

  - name: one ready server is enough
    interval: 1m
    input_series:
      - { series: 'paintwire_ready{instance="bad"}', values: 0x10 }
      - { series: 'paintwire_ready{instance="good"}', values: 1x4 stale }
    alert_rule_test:
      - { alertname: PaintwireNoneReady, eval_time: 4m }
      - alertname: PaintwireNoneReady
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No server is ready. }

  - name: three restarts are too many, and two are not
    interval: 1m
    input_series:
      - { series: 'process_start_time_seconds{job="paintwire", instance="bad"}', values: 1 2 3 4x5 }
      - { series: 'process_start_time_seconds{job="paintwire", instance="good"}', values: 1 2 3x6 }
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: [{ labels: '{alertname="PaintwireRestarting", instance="bad"}', value: 1 }]

  - name: a new storage failure counts, and an old one does not
    interval: 1m
    input_series:
      - { series: 'paintwire_storage_failures_total{instance="bad"}', values: 0x12 1x3 }
      - { series: 'paintwire_storage_failures_total{instance="good"}', values: 0 1x15 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="PaintwireStorageFailing", instance="bad"}', value: 1 }]

  - name: a GPU is missed only where there was one
    interval: 1m
    input_series:
      - { series: 'paintwire_gpu_active{instance="bad"}', values: 1 0x9 }
      - { series: 'paintwire_gpu_batches_total{instance="bad"}', values: 7x10 }
      - { series: 'paintwire_gpu_active{instance="good"}', values: 1x10 }
      - { series: 'paintwire_gpu_batches_total{instance="good"}', values: 7x10 }
      - { series: 'paintwire_gpu_active{instance="cpu"}', values: 0x10 }
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: [{ labels: '{alertname="PaintwireGpuLost", instance="bad"}', value: 1 }]

  - name: 2% of frames over 250 ms is slow, and 0.5% is not
    interval: 1m
    input_series:
      - {
          series: 'paintwire_frame_delay_seconds_bucket{instance="bad", le="0.25"}',
          values: 0+980x15,
        }
      - {
          series: 'paintwire_frame_delay_seconds_bucket{instance="bad", le="1"}',
          values: 0+1000x15,
        }
      - {
          series: 'paintwire_frame_delay_seconds_bucket{instance="bad", le="+Inf"}',
          values: 0+1000x15,
        }
      - {
          series: 'paintwire_frame_delay_seconds_bucket{instance="good", le="0.25"}',
          values: 0+995x15,
        }
      - {
          series: 'paintwire_frame_delay_seconds_bucket{instance="good", le="1"}',
          values: 0+1000x15,
        }
      - {
          series: 'paintwire_frame_delay_seconds_bucket{instance="good", le="+Inf"}',
          values: 0+1000x15,
        }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="PaintwireFramesSlow", instance="bad"}', value: 1 }]

  - name: busy time is shared out over the workers
    interval: 1m
    input_series:
      - { series: 'paintwire_worker_busy_seconds_total{instance="bad"}', values: 0+114x25 }
      - { series: 'paintwire_workers{instance="bad"}', values: 2x25 }
      - { series: 'paintwire_worker_busy_seconds_total{instance="good"}', values: 0+204x25 }
      - { series: 'paintwire_workers{instance="good"}', values: 4x25 }
    promql_expr_test:
      - expr: *firing
        eval_time: 25m
        exp_samples:
          [{ labels: '{alertname="PaintwireWorkersSaturated", instance="bad"}', value: 1 }]

  - name: the socket thread is saturated at 85%, and not at 75%
    interval: 1m
    input_series:
      - { series: 'paintwire_service_busy_seconds_total{instance="bad"}', values: 0+51x25 }
      - { series: 'paintwire_service_busy_seconds_total{instance="good"}', values: 0+45x25 }
    promql_expr_test:
      - expr: *firing
        eval_time: 25m
        exp_samples:
          [{ labels: '{alertname="PaintwireServiceThreadSaturated", instance="bad"}', value: 1 }]

  - name: memory that stays high counts, and a peak does not
    interval: 1m
    input_series:
      - { series: 'paintwire_memory_bytes{instance="bad"}', values: 95x12 }
      - { series: 'paintwire_memory_limit_bytes{instance="bad"}', values: 100x12 }
      - { series: 'paintwire_memory_bytes{instance="good"}', values: 85x8 99x3 }
      - { series: 'paintwire_memory_limit_bytes{instance="good"}', values: 100x12 }
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          [{ labels: '{alertname="PaintwireMemoryNearLimit", instance="bad"}', value: 1 }]

  - name: connections are judged by each server's own limit
    interval: 1m
    input_series:
      - { series: 'paintwire_connections{instance="bad"}', values: 95x12 }
      - { series: 'paintwire_connections_limit{instance="bad"}', values: 100x12 }
      - { series: 'paintwire_connections{instance="good"}', values: 170x12 }
      - { series: 'paintwire_connections_limit{instance="good"}', values: 200x12 }
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          [{ labels: '{alertname="PaintwireConnectionsNearLimit", instance="bad"}', value: 1 }]

  - name: refusals count only if the server is at fault
    interval: 1m
    input_series:
      - { series: 'paintwire_refusals_total{instance="bad", reason="budget"}', values: 0+1x12 }
      - { series: 'paintwire_refusals_total{instance="good", reason="malformed"}', values: 0+50x12 }
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          [{ labels: '{alertname="PaintwireRefusingForRoom", instance="bad"}', value: 1 }]
