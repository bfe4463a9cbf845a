global:
  scrape_interval: 1m
  evaluation_interval: 1m

rule_files:
  - rules.yml

alerting:
  # A run's name is private and a webhook gets every label, so the name becomes a number.
  # Delete these if every receiver may know it.
  alert_relabel_configs:
    - {source_labels: [family], action: hashmod, modulus: 1000000, target_label: __bhi_run}
    - {source_labels: [alertname, __bhi_run], regex: "RunRegressed;(.*)", target_label: family}
    - {action: labeldrop, regex: __bhi_run}
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: bhi-monitor
    # With BHI_READ_TOKEN set, put the token in a file and add:
    # authorization: {credentials_file: /etc/prometheus/bhi-read-token}
    static_configs:
      - targets: ["monitor:8642"]
