#!/bin/sh
# Usage: make-secrets.sh FOLDER
# Makes the certificates and the tokens of Compose's profile `standby`, unless they are there.
set -eu
cd "$1"
umask 077
[ ! -s tokens ] || exit 0

# Each certificate signs itself, and so is its own authority.
certify() {
  openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 3650 \
    -subj "/CN=$1" -addext "subjectAltName=$2" -keyout "$1.key" -out "$1.crt"
}
certify tls DNS:member-a,DNS:member-b
# etcd's JSON gateway is a client of etcd, on loopback.
certify etcd DNS:etcd,IP:127.0.0.1

for role in admin standby; do
  openssl rand -hex 32 >$role.token
  echo "$role $(cat $role.token)"
done >tokens.new
mv tokens.new tokens
