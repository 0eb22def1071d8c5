# For a Prometheus in the cluster, whose account may get, list and watch pods in these namespaces.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: orrery
    # Pods and not the Service's addresses, so that a world that is not ready is still a target.
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [orrery, orrery-standby, outpost]}
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_container_name, __meta_kubernetes_pod_container_port_name]
        regex: orreryd;metrics
        action: keep
      # A world keeps its pod's name through a restart, but not its address.
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance
      # The pods of a namespace orrery-* are the members of one world, which is named after it.
      - source_labels: [__meta_kubernetes_namespace]
        regex: (orrery-.+)
        target_label: world
      # Every namespace has a world-0, so the others' pods are named with theirs.
      - source_labels: [__meta_kubernetes_namespace, instance]
        regex: (orrery-.+|outpost);(.+)
        replacement: $1/$2
        target_label: instance
