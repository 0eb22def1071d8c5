# kubectl create --filename docker/agones/allocation.yaml --output yaml
# A matchmaker does the same. The answer has the server's name, address and port.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
metadata:
  namespace: orrery-matches
spec:
  selectors:
    - matchLabels: {agones.dev/fleet: match}
  # The game gets these in its input Allocated.
  metadata:
    labels: {mode: duel}
    annotations: {map: harbour}
