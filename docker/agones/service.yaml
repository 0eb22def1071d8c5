# Gives each server the name NAME.matches.orrery-matches.svc, at which other worlds reach it.
apiVersion: v1
kind: Service
metadata:
  name: matches
spec:
  clusterIP: None
  # A server may be allocated before the kubelet has called its pod ready.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: orrery
  ports:
    - {name: grpc, port: 7460, targetPort: grpc}
