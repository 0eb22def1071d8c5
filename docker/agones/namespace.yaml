# Agones gives each server a host port, which the baseline and restricted standards forbid.
apiVersion: v1
kind: Namespace
metadata:
  name: orrery-matches
  labels:
    pod-security.kubernetes.io/enforce: privileged
