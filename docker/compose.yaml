# The million world, a Prometheus that scrapes it, and Grafana at http://127.0.0.1:3000:
#   docker compose -f docker/compose.yaml up --build
# With `--profile play` before `up`, also the game outpost at http://127.0.0.1:7470.
# With `--profile standby`, also a world that has a leader, a standby and an etcd.
# With `--profile worlds`, also two outposts with a gate between them, at http://127.0.0.1:7480.
name: orrery

x-member: &member
  profiles: [standby]
  build: ..
  depends_on:
    secrets: {condition: service_completed_successfully}
    etcd: {condition: service_started}
  environment:
    ORRERY_CLUSTER: etcd://etcd:2379/million
    ORRERY_CLUSTER_ETCD_CA: /secrets/etcd.crt
    ORRERY_CLUSTER_ETCD_CERT: /secrets/etcd.crt
    ORRERY_CLUSTER_ETCD_KEY: /secrets/etcd.key
    ORRERY_CLUSTER_CA: /secrets/tls.crt
    ORRERY_CLUSTER_TOKEN_FILE: /secrets/standby.token
    ORRERY_TLS_CERT: /secrets/tls.crt
    ORRERY_TLS_KEY: /secrets/tls.key
    ORRERY_TOKENS_FILE: /secrets/tokens
    # For `docker compose exec`. The members' names resolve only among the containers.
    ORRERYCTL_TARGET: member-a:7460,member-b:7460
    ORRERYCTL_TLS_CA: /secrets/tls.crt
    ORRERYCTL_TOKEN_FILE: /secrets/admin.token
  stop_grace_period: 60s
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped

x-world: &world
  profiles: [worlds]
  build: ..
  depends_on:
    secrets: {condition: service_completed_successfully}
  environment:
    ORRERY_WORLDS: north=north:7460,south=south:7460
    ORRERY_WORLDS_CA: /secrets/worlds.crt
    ORRERY_WORLDS_TOKEN_FILE: /secrets/world.token
    ORRERY_TLS_CERT: /secrets/worlds.crt
    ORRERY_TLS_KEY: /secrets/worlds.key
    ORRERY_TOKENS_FILE: /secrets/tokens
    # As in the service `outpost`. A player keeps its page when it moves to the other world.
    ORRERY_PLAYERS_LISTEN: 0.0.0.0:7470
    ORRERY_PLAYERS_BEHIND_PROXY: "true"
    ORRERY_PLAYERS_GUESTS: "true"
    ORRERY_PLAYERS_ORIGINS: http://127.0.0.1:7480,http://localhost:7480,http://127.0.0.1:7481,http://localhost:7481
    # For `docker compose exec`.
    ORRERYCTL_TLS_CA: /secrets/worlds.crt
    ORRERYCTL_TOKEN_FILE: /secrets/admin.token
  stop_grace_period: 60s
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped

services:
  orrery:
    build: ..
    image: orrery
    # Whoever reaches the port controls the world, so it is published on loopback alone.
    command: [--insecure]
    ports:
      - 127.0.0.1:7460:7460
      - 127.0.0.1:7461:7461
    volumes:
      - world:/var/lib/orrery
    # A clean stop writes a snapshot.
    stop_grace_period: 60s
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

  outpost:
    profiles: [play]
    build: ..
    # Anybody who reaches the players' port may play, in plain text, so it is published on loopback
    # alone. Docker's forwarding of the port stands in for the proxy.
    command:
      - --insecure
      - --config=/usr/share/orrery/config/outpost.toml
      - --players-listen=0.0.0.0:7470
      - --players-behind-proxy
      - --players-guests
      - --players-origins=http://127.0.0.1:7470,http://localhost:7470
    ports:
      - 127.0.0.1:7470:7470
    volumes:
      - outpost:/var/lib/orrery
    stop_grace_period: 60s
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

  member-a:
    <<: *member
    command: [--advertise=member-a:7460]
    volumes: [member-a:/var/lib/orrery, secrets:/secrets:ro]

  member-b:
    <<: *member
    command: [--advertise=member-b:7460]
    volumes: [member-b:/var/lib/orrery, secrets:/secrets:ro]

  north:
    <<: *world
    command: [--config=/usr/share/orrery/config/outpost-north.toml, --players-advertise=ws://127.0.0.1:7480]
    ports: [127.0.0.1:7480:7470]
    volumes: [north:/var/lib/orrery, secrets:/secrets:ro]

  south:
    <<: *world
    command: [--config=/usr/share/orrery/config/outpost-south.toml, --players-advertise=ws://127.0.0.1:7481]
    ports: [127.0.0.1:7481:7470]
    volumes: [south:/var/lib/orrery, secrets:/secrets:ro]

  # The members meet beyond loopback, where they need TLS and tokens even with --insecure. The two
  # worlds use them too.
  secrets:
    profiles: [standby, worlds]
    build: standby
    command: [make-secrets.sh, /secrets]
    volumes: [secrets:/secrets]
    network_mode: none
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

  etcd:
    profiles: [standby]
    build: standby
    depends_on:
      secrets: {condition: service_completed_successfully}
    command:
      - etcd
      - --data-dir=/var/lib/coordinator/data
      - --listen-client-urls=https://0.0.0.0:2379
      - --advertise-client-urls=https://etcd:2379
      - --cert-file=/secrets/etcd.crt
      - --key-file=/secrets/etcd.key
      - --client-cert-auth
      - --trusted-ca-file=/secrets/etcd.crt
    volumes: [etcd:/var/lib/coordinator, secrets:/secrets:ro]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v2.53.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - metrics:/prometheus
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./grafana:/etc/grafana/provisioning:ro
    environment:
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/orrery.json
      # Anyone may look and nobody can log in, so there is no password to leave at its default.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      # Each of these would call an outside service.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

volumes:
  world:
  outpost:
  metrics:
  member-a:
  member-b:
  north:
  south:
  secrets:
  etcd:
