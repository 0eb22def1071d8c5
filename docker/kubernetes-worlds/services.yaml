# Each world has an address of its own, to which the other sends its players.
apiVersion: v1
kind: Service
metadata:
  name: north-players
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector:
    statefulset.kubernetes.io/pod-name: world-0
  ports:
    - {name: players, port: 443, targetPort: players}
---
apiVersion: v1
kind: Service
metadata:
  name: south-players
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector:
    statefulset.kubernetes.io/pod-name: world-1
  ports:
    - {name: players, port: 443, targetPort: players}
