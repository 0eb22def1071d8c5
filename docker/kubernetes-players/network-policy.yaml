# Only the players' port is open to what is outside the cluster. A node always reaches its own pods,
# so the probes need no rule.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: worlds
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: orrery
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: players}]
    - from: [{namespaceSelector: {}}]
      ports: [{port: grpc}, {port: metrics}]
