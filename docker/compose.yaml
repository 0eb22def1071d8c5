# The million world and a Prometheus that scrapes it:
#   docker compose -f docker/compose.yaml up --build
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
    stop_grace_period: 30s
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v2.53.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - metrics:/prometheus
    restart: unless-stopped

volumes:
  world:
  metrics:
