global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

# The dashboard and the alerts find the worlds by this job's name, and tell them apart by `instance`.
# The members of a cluster share the label `world`.
scrape_configs:
  - job_name: orrery
    static_configs:
      - targets: ["orrery:7461"]
        labels: {world: million}
      # For Compose's profile `standby`:
      # - targets: ["member-a:7461", "member-b:7461"]
      #   labels: {world: replicated}
      # For the profile `worlds`:
      # - targets: ["north:7461", "south:7461"]
