apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: world
spec:
  template:
    spec:
      containers:
        - name: orreryd
          env:
            - {name: ORRERY_WORLDS_CA, value: /etc/orrery/link/ca.crt}
            - {name: ORRERY_WORLDS_TOKEN_FILE, value: /etc/orrery/link/token}
            # The outbox's memory comes out of what responses have in a world that is alone.
            - {name: ORRERY_LIMITS_OUTBOX_BYTES, value: 64MiB}
            - {name: ORRERY_LIMITS_RESPONSE_BYTES, value: 128MiB}
          volumeMounts:
            - {name: link, mountPath: /etc/orrery/link, readOnly: true}
      volumes:
        - name: link
          secret: {secretName: orrery-link, defaultMode: 0440}
