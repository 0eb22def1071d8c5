# A Service for each world that takes players, because worlds are not interchangeable.
apiVersion: v1
kind: Service
metadata:
  name: world-2-players
spec:
  type: LoadBalancer
  # Keeps each client's address, which limits.players_per_address counts by.
  externalTrafficPolicy: Local
  selector:
    statefulset.kubernetes.io/pod-name: world-2
  ports:
    - {name: players, port: 443, targetPort: players}
