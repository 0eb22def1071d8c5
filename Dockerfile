ARG BASE=debian:trixie-slim

FROM ${BASE} AS build
WORKDIR /src
# The packages have a layer of their own, which a change to the code leaves cached.
COPY scripts/setup scripts/
RUN scripts/setup build node
COPY . .
RUN scripts/package

FROM ${BASE}
COPY --from=build /src/build/package/*.deb /tmp/
RUN apt-get update \
 && apt-get install -y --no-install-recommends /tmp/*.deb \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin orrery \
 && install -d -o orrery -g orrery /var/lib/orrery

# A container is reached from outside, so the daemon refuses to start until it is given TLS with
# tokens or client certificates, or --insecure. The health port is plain text either way, which the
# health check needs.
ENV ORRERY_CONFIG=/usr/share/orrery/config/orrery.toml \
    ORRERY_DATA_DIR=/var/lib/orrery \
    ORRERY_LISTEN=0.0.0.0:7460 \
    ORRERY_METRICS_LISTEN=0.0.0.0:7461 \
    ORRERY_HEALTH_LISTEN=0.0.0.0:7462
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 10001:10001
VOLUME /var/lib/orrery
# 7470 is for players, and closed unless --players-listen opens it.
EXPOSE 7460 7461 7462 7470
HEALTHCHECK --interval=10s --timeout=10s --start-period=30s CMD ["orreryd", "--probe"]
ENTRYPOINT ["orreryd"]
