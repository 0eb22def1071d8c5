apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: match
spec:
  # There is no `replicas`, since the autoscaler sets it.
  template:
    spec:
      ports:
        - {name: players, containerPort: 7470, protocol: TCP}
      # The daemon sends health while it starts, so a large world needs no longer delay.
      health: {initialDelaySeconds: 5, periodSeconds: 5, failureThreshold: 3}
      counters:
        players: {count: 0, capacity: 100}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: orrery
        spec:
          subdomain: matches
          # A Service named orrery or orrery-* would otherwise set ORRERY_* variables.
          enableServiceLinks: false
          securityContext:
            # Lets the daemon read the secrets.
            fsGroup: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: orreryd
              image: orrery
              args: [--config, /etc/orrery/worlds/match.toml]
              env:
                # A pod has its GameServer's name, such as match-7xk2p-b4n9q.
                - name: ORRERY_WORLD_NAME
                  valueFrom: {fieldRef: {fieldPath: metadata.name}}
                - name: ORRERY_WORKERS
                  valueFrom: {resourceFieldRef: {resource: requests.cpu}}
                - {name: ORRERY_LISTEN, value: "*:7460"}
                - {name: ORRERY_METRICS_LISTEN, value: "*:7461"}
                - {name: ORRERY_PLAYERS_LISTEN, value: "*:7470"}
                # Agones replaces a server whose process ends, so no daemon would read a journal.
                - {name: ORRERY_DATA_DIR, value: "off"}
                - {name: ORRERY_LOG_FORMAT, value: json}
              ports:
                - {name: grpc, containerPort: 7460}
                - {name: metrics, containerPort: 7461}
              # No CPU limit: a spent quota stops every thread for the rest of its 100 ms. Agones takes
              # only strings here.
              resources:
                requests: {cpu: "1", memory: 512Mi}
                limits: {memory: 512Mi}
              terminationMessagePolicy: FallbackToLogsOnError
              securityContext:
                runAsNonRoot: true
                runAsUser: 10001
                runAsGroup: 10001
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: config, mountPath: /etc/orrery/worlds, readOnly: true}
                - {name: secrets, mountPath: /etc/orrery/secrets, readOnly: true}
          volumes:
            - name: config
              configMap: {name: match}
            - name: secrets
              secret: {secretName: orrery-match, defaultMode: 0440}
