global:
  scrape_interval: 2s

scrape_configs:
  - job_name: orrery
    static_configs:
      - targets: ["orrery:7461"]
