# What Compose needs beside the daemon: etcd for the profile `standby`, and the script for secrets.
ARG BASE=debian:trixie-slim
FROM ${BASE}
RUN apt-get update \
 && apt-get install -y --no-install-recommends etcd-server openssl \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o 10001 -g 10001 -m 700 /secrets /var/lib/coordinator
COPY make-secrets.sh /usr/local/bin/
# The daemon's user, so that the members can read the secrets.
USER 10001:10001
