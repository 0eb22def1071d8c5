# Every pod gets the files, and a world's own config file says whether it opens the port.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: world
spec:
  template:
    spec:
      containers:
        - name: orreryd
          ports:
            - {name: players, containerPort: 7470}
          volumeMounts:
            - {name: players-tls, mountPath: /etc/orrery/players-tls, readOnly: true}
            - {name: players-keys, mountPath: /etc/orrery/players-keys, readOnly: true}
      volumes:
        - name: players-tls
          secret: {secretName: orrery-players-tls, defaultMode: 0440}
        - name: players-keys
          secret: {secretName: orrery-players-keys, defaultMode: 0440}
