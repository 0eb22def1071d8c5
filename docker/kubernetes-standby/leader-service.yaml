# A client dials leader.orrery-standby.svc:7460.
apiVersion: v1
kind: Service
metadata:
  name: leader
spec:
  # The leader adds its own statefulset.kubernetes.io/pod-name, which `kubectl apply` leaves alone.
  selector:
    app.kubernetes.io/name: orrery
  ports:
    - {name: grpc, port: 7460, targetPort: grpc}
