#!/bin/sh
# Usage: make-secrets.sh FOLDER
# Makes those certificates and tokens of Compose's profiles `standby` and `worlds` that are not there.
set -eu
cd "$1"
umask 077
touch tokens

# Each certificate signs itself, and so is its own authority.
certify() {
  [ -s "$1.crt" ] || openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 3650 \
    -subj "/CN=$1" -addext "subjectAltName=$2" -keyout "$1.key" -out "$1.crt"
}
certify tls DNS:member-a,DNS:member-b
certify worlds DNS:north,DNS:south
# etcd's JSON gateway is a client of etcd, on loopback.
certify etcd DNS:etcd,IP:127.0.0.1

for role in admin standby world; do
  if ! grep -q "^$role " tokens; then
    openssl rand -hex 32 >$role.token
    echo "$role $(cat $role.token)" >>tokens
  fi
done
