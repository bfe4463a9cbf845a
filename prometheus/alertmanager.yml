# The receivers are empty: alerts show in Alertmanager, and go nowhere until you add your own addresses.
templates: [notifications.tmpl]

route:
  receiver: tickets
  # One notification for each kind of alert, domain and owner, so a first start is a few messages.
  group_by: [alertname, domain, owner]
  group_wait: 2m  # Long enough for a worse alert to arrive and inhibit the lesser ones.
  group_interval: 5m
  repeat_interval: 4d  # Alertmanager forgets what it sent after five days, unless --data.retention is longer.
  routes:
    - matchers: ['alertname="BenchmarkMonitorWatchdog"']
      receiver: watchdog
      group_wait: 0s
      group_interval: 1m
      repeat_interval: 1m
    - matchers: ['domain="monitoring"', 'owner="operator"']
      receiver: operations
      repeat_interval: 1d
    # A team's own benchmarks:
    # - matchers: ['owner="code-team"']
    #   receiver: code-team

inhibit_rules:
  - source_matchers: ['alertname=~"BenchmarkSaturated"']
    target_matchers: ['alertname="BenchmarkSuperseded"']
    equal: [benchmark, cohort]
  - source_matchers: ['alertname=~"BenchmarkSaturated|BenchmarkSuperseded"']
    target_matchers: ['alertname="BenchmarkOutgrown"']
    equal: [benchmark, cohort]
  - source_matchers: ['alertname=~"BenchmarkSaturated|BenchmarkSuperseded|BenchmarkOutgrown"']
    target_matchers: ['alertname="BenchmarkSaturationImminent"']
    equal: [benchmark, cohort]
  - source_matchers: ['alertname=~"BenchmarkSaturated|BenchmarkSuperseded|BenchmarkOutgrown|BenchmarkSaturationImminent"']
    target_matchers: ['alertname="BenchmarkNearingSaturation"']
    equal: [benchmark, cohort]
  - source_matchers: ['alertname=~"BenchmarkSaturated|BenchmarkSuperseded|BenchmarkOutgrown"']
    target_matchers: ['alertname="BenchmarkDiscriminationLow"']
    equal: [benchmark, cohort]
  - source_matchers: ['alertname=~"BenchmarkSaturated|BenchmarkSuperseded|BenchmarkOutgrown"']
    target_matchers: ['alertname="BenchmarkHealthDropped"']
    equal: [benchmark]
  - source_matchers: ['alertname=~"SourceRunHeld"']
    target_matchers: ['alertname="SourceStale"']
    equal: [source]
  - source_matchers: ['alertname=~"StoreUnwritable|NoLeader|RefreshFailing"']
    target_matchers: ['alertname="RefreshStale"']
  - source_matchers: ['alertname=~"StoreUnwritable"']
    target_matchers: ['alertname="NoLeader"']
  - source_matchers: ['alertname=~"StoreUnwritable|NoLeader"']
    target_matchers: ['alertname="RefreshFailing"']
  - source_matchers: ['alertname=~"StoreUnwritable|NoLeader"']
    target_matchers: ['alertname="DeliveryFailing"']
  - source_matchers: ['alertname="BenchmarkMonitorDown"']
    target_matchers: ['alertname=~"RefreshStale|StoreUnwritable|NoLeader|RefreshFailing|DeliveryFailing|SettingsBroken"']

receivers:
  # A benchmark wears out over months. Send these to a queue or a channel, never to a pager.
  - name: tickets
    # webhook_configs: [{url: "https://tickets.example/hook"}]
  - name: operations
  # A dead man's switch: a service that complains when these stop.
  - name: watchdog
