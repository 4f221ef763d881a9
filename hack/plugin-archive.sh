#!/usr/bin/env bash
# Packs a built program as a Helm plugin: plugin-archive.sh PROGRAM ARCHIVE
#
# Helm 3 wants plugin.yaml at the archive's root. Helm 4 wants a local archive to have it in a folder that is
# named like the archive up to its version. So there are two, and both lead to the one program.
set -euo pipefail
root=$(dirname "$0")/..
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$stage/vsphere/bin"
cp "$1" "$stage/vsphere/bin/vsphere-install$([[ $1 != *.exe ]] || echo .exe)"
sed '/^# A checkout is built/,$d' "$root/plugin.yaml" >"$stage/vsphere/plugin.yaml"
sed 's|}/bin/|}/vsphere/bin/|' "$stage/vsphere/plugin.yaml" >"$stage/plugin.yaml"
cp "$root/plugin.complete" "$stage/"
cp "$root/plugin.complete" "$stage/vsphere/"
tar -C "$stage" -cf - vsphere plugin.yaml plugin.complete | gzip "-${GZIP_LEVEL:-6}" >"$2"
