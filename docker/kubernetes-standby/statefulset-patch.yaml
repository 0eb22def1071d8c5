apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: world
spec:
  template:
    spec:
      serviceAccountName: world
      automountServiceAccountToken: true
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app.kubernetes.io/name: orrery}}
      containers:
        - name: orreryd
          # Flags and not variables, which could refer only to those that are listed before them.
          args:
            - --config
            - /etc/orrery/worlds/world.toml
            - --cluster=kubernetes://$(POD_NAMESPACE)/world
            - --cluster-kubernetes-service=leader
            - --advertise=$(POD_NAME).worlds.$(POD_NAMESPACE).svc:7460
          env:
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - {name: ORRERY_CLUSTER_CA, value: /etc/orrery/cluster/ca.crt}
            - {name: ORRERY_CLUSTER_TOKEN_FILE, value: /etc/orrery/cluster/token}
            # The backlog's memory comes out of what responses have in a world with no standby.
            - {name: ORRERY_LIMITS_BACKLOG_BYTES, value: 64MiB}
            - {name: ORRERY_LIMITS_RESPONSE_BYTES, value: 192MiB}
          volumeMounts:
            - {name: cluster, mountPath: /etc/orrery/cluster, readOnly: true}
      volumes:
        - name: cluster
          secret: {secretName: orrery-cluster, defaultMode: 0440}
