# Keeps two servers Ready for the next allocations.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: match
spec:
  fleetName: match
  policy:
    type: Buffer
    buffer: {bufferSize: 2, minReplicas: 2, maxReplicas: 20}
  sync:
    type: FixedInterval
    fixedInterval: {seconds: 5}
