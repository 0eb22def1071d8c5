apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: world
spec:
  serviceName: worlds
  # No world waits for another to start.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: orrery
  template:
    metadata:
      labels:
        app.kubernetes.io/name: orrery
    spec:
      # A stop waits up to 5 s for the tick and 2 s for clients, and then writes a snapshot.
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      # A Service named orrery or orrery-* would otherwise set ORRERY_* variables.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        # Lets the daemon write to its volume, and read the secrets.
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: orreryd
          image: orrery
          args: [--config, /etc/orrery/worlds/$(POD_NAME).toml]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: ORRERY_WORKERS
              valueFrom: {resourceFieldRef: {resource: requests.cpu}}
            # Both families, because a pod's address may be IPv4 or IPv6.
            - {name: ORRERY_LISTEN, value: "*:7460"}
            - {name: ORRERY_METRICS_LISTEN, value: "*:7461"}
            - {name: ORRERY_HEALTH_LISTEN, value: "*:7462"}
            - {name: ORRERY_DATA_DIR, value: /var/lib/orrery}
            - {name: ORRERY_TLS_CERT, value: /etc/orrery/tls/tls.crt}
            - {name: ORRERY_TLS_KEY, value: /etc/orrery/tls/tls.key}
            - {name: ORRERY_TOKENS_FILE, value: /etc/orrery/tokens/tokens}
            - {name: ORRERY_LOG_FORMAT, value: json}
            # The defaults add up to more than the memory below, and a refused call is better than
            # a killed world.
            - {name: ORRERY_LIMITS_RESPONSE_BYTES, value: 256MiB}
            - {name: ORRERY_LIMITS_DECODED_BYTES, value: 64MiB}
            - {name: ORRERY_LIMITS_WRITE_BYTES, value: 96MiB}
            - {name: ORRERY_LIMITS_INBOX_BYTES, value: 96MiB}
            - {name: ORRERY_LIMITS_HISTORY_BYTES, value: 96MiB}
            - {name: ORRERY_LIMITS_UNSYNCED_BYTES, value: 96MiB}
            - {name: ORRERY_LIMITS_CALLS, value: "2048"}
          ports:
            - {name: grpc, containerPort: 7460}
            - {name: metrics, containerPort: 7461}
            - {name: health, containerPort: 7462}
          # No CPU limit: a spent quota stops every thread for the rest of its 100 ms, or 6 ticks.
          resources:
            requests: {cpu: 2, memory: 1Gi}
            limits: {memory: 1Gi}
          # It asks for liveness, so that a long recovery is never killed and begun again.
          startupProbe:
            grpc: {port: 7462, service: liveness}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 60
          readinessProbe:
            grpc: {port: 7462, service: ""}
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            grpc: {port: 7462, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 5
          # A daemon that cannot start gives the cause in its last line.
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Whole volumes: a file that is mounted by subPath never sees its secret change.
          volumeMounts:
            - {name: data, mountPath: /var/lib/orrery}
            - {name: worlds, mountPath: /etc/orrery/worlds, readOnly: true}
            - {name: tls, mountPath: /etc/orrery/tls, readOnly: true}
            - {name: tokens, mountPath: /etc/orrery/tokens, readOnly: true}
      volumes:
        - name: worlds
          configMap: {name: worlds}
        - name: tls
          secret: {secretName: orrery-tls, defaultMode: 0440}
        - name: tokens
          secret: {secretName: orrery-tokens, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 4Gi}
