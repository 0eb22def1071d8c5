# The image `orrery` is built from the Dockerfile in Orrery's own repository.
ARG BASE=orrery

FROM ${BASE} AS build
USER root
RUN apt-get update && apt-get install -y --no-install-recommends cmake g++ make
WORKDIR /game
COPY . .
RUN cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo \
 && cmake --build build \
 && ctest --test-dir build --output-on-failure

FROM ${BASE}
COPY --from=build /game/build/game.so /game/build/
COPY world.toml /game/
COPY page /game/page
# The control plane stays inside the container, where `docker exec` reaches it with orreryctl.
ENV ORRERY_CONFIG=/game/world.toml \
    ORRERY_LISTEN=127.0.0.1:7460 \
    ORRERY_PLAYERS_LISTEN=0.0.0.0:7470
