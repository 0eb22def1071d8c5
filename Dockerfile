ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
# The packages have a layer of their own, which a change to the code leaves cached.
COPY scripts/setup scripts/
RUN scripts/setup build
COPY . .
RUN cmake --preset release -DORRERY_TESTS=OFF -DORRERY_WERROR=OFF -DCMAKE_UNITY_BUILD=ON \
 && cmake --build build/release --parallel "$(nproc)" --target orreryd orrery-load million skirmish \
 && mkdir /opt/orrery \
 && cp -a build/release/bin build/release/lib config LICENSE /opt/orrery

FROM ${BASE}
RUN apt-get update \
 && apt-get install -y --no-install-recommends libgrpc++1.51 libprometheus-cpp-pull1.0 \
      libjemalloc2 libspdlog1.10 libtomlplusplus3 libxxhash0 libzstd1 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin orrery \
 && install -d -o orrery -g orrery /var/lib/orrery
COPY --from=build /opt/orrery /opt/orrery

# A container is reached from outside, so the daemon refuses to start until it is given --insecure.
ENV PATH=/opt/orrery/bin:$PATH \
    ORRERY_CONFIG=/opt/orrery/config/orrery.toml \
    ORRERY_DATA_DIR=/var/lib/orrery \
    ORRERY_LISTEN=0.0.0.0:7460 \
    ORRERY_METRICS_LISTEN=0.0.0.0:7461
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 10001:10001
VOLUME /var/lib/orrery
EXPOSE 7460 7461
HEALTHCHECK --interval=10s --timeout=10s --start-period=30s CMD ["orreryd", "--probe"]
ENTRYPOINT ["orreryd"]
