# A pod is ready only while it leads or may take over, so a drain never evicts the last such pod.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: world
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: orrery
