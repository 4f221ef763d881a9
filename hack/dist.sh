#!/usr/bin/env bash
# Builds static programs and plugin archives into dist/, and sums all that is there: dist.sh VERSION [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1
shift
(($# > 0)) || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

mkdir -p dist
for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  program=dist/vsphere-install-$os-$arch$([[ $os != windows ]] || echo .exe)
  echo "$program"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$program" ./cmd/vsphere-install
  hack/plugin-archive.sh "$program" "dist/vsphere-${version%%+*}-helm-plugin-$os-$arch.tgz"
done
cd dist
sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
"${sum[@]}" -- vsphere* >SHA256SUMS
