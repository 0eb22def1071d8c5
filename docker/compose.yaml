# The million world, a Prometheus that scrapes it, and Grafana at http://127.0.0.1:3000:
#   docker compose -f docker/compose.yaml up --build
# With `--profile play` before `up`, also the game outpost at http://127.0.0.1:7470.
name: orrery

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
