# Members reach each other by their pods' names, which must resolve before the pods are ready.
apiVersion: v1
kind: Service
metadata:
  name: worlds
spec:
  publishNotReadyAddresses: true
