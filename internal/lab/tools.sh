#!/usr/bin/env bash
# Gets the programs that the lab, the tests, the linters and a release need: tools.sh GROUP...
#
# Each package goes to $LAB_TOOLS/NAME-VERSION/bin, from the first source that works:
#   1. the directory $LAB_BIN, if it has the package's programs in that version;
#   2. conda-forge, through micromamba; or Debian, for promtool and docker-registry;
#   3. the makers' own downloads.
#
# A package named crd-… is one CRD from its makers' Go module, and goes to $LAB_TOOLS/NAME-VERSION/crd.yaml.
set -euo pipefail

tools=${LAB_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/vsphere-install/tools}
os=$(go env GOHOSTOS)
arch=$(go env GOHOSTARCH)

# A line for each package: group, name, version, and its programs or else a module and a file in it.
packages='
lab  etcd              3.4.16 etcd
lab  kubernetes-server 1.34.3 kube-apiserver kube-controller-manager kube-scheduler
test kubernetes-server 1.20.3 kube-apiserver kube-controller-manager kube-scheduler
test kubernetes-server 1.24.3 kube-apiserver kube-controller-manager kube-scheduler
test kubernetes-server 1.29.4 kube-apiserver kube-controller-manager kube-scheduler
test kubernetes-client 1.34.3 kubectl
helm kubernetes-helm   3.19.0 helm
test kubernetes-helm   4.2.0  helm
dist syft              1.44.0 syft
test crane             0.21.6 crane
test docker-registry   2.8.2  docker-registry
test kustomize         5.8.1  kustomize
test go-sops           3.13.1 sops
test prometheus        2.42.0 promtool
test talosctl          1.12.6 talosctl
test opentofu          1.11.5 tofu
test powershell        7.6.6  pwsh
test crd-resource-set  1.14.2 sigs.k8s.io/cluster-api core/config/crd/bases/addons.cluster.x-k8s.io_clusterresourcesets.yaml
test crd-external-secret 0.16.2 github.com/external-secrets/external-secrets config/crds/bases/external-secrets.io_externalsecrets.yaml
lint golangci-lint     2.12.2 golangci-lint
lint chart-testing     3.14.0 ct yamllint yamale
lint actionlint        1.7.12 actionlint
lint shellcheck        0.11.0 shellcheck
'

from_user() {
  [[ -n ${LAB_BIN:-} ]] || return 1
  local program reported
  for program in "${programs[@]}"; do
    [[ -x $LAB_BIN/$program ]] || return 1
  done
  reported=$("$LAB_BIN/${programs[0]}" --version 2>&1 || "$LAB_BIN/${programs[0]}" version --client 2>&1 || "$LAB_BIN/${programs[0]}" version 2>&1)
  [[ $name == etcd || $reported == *"${version%.*}."* ]] || return 1
  for program in "${programs[@]}"; do
    cp "$LAB_BIN/$program" "$dir/bin/"
  done
}

# conda-forge has no registry, and its prometheus lacks promtool.
is_from_debian() { [[ $name == prometheus || $name == docker-registry ]]; }

from_conda() {
  command -v micromamba >/dev/null || return 1
  ! is_from_debian || return 1
  local specs=("$name=$version")
  [[ $name != chart-testing ]] || specs+=(yamllint yamale)
  rm -rf "$dir"
  micromamba create --quiet --yes --prefix "$dir" --override-channels --channel conda-forge "${specs[@]}" >&2
}

# This unpacks the package, in whatever version the release has. Installing it would need root, and start a server.
from_debian() (
  is_from_debian && command -v apt-get >/dev/null || return 1
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" && mkdir -p lists/partial || return 1
  apt() { apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)" "$@"; }
  apt update || return 1
  apt download "${programs[0]}" 2>/dev/null || apt download "$name" || return 1
  dpkg-deb --fsys-tarfile ./*.deb | tar -x -C "$dir/bin" --strip-components 3 "./usr/bin/${programs[0]}"
)

download() { curl --fail --silent --show-error --location --connect-timeout 10 "$@"; }

from_makers() {
  mkdir -p "$dir/bin"
  local program
  case $name in
  kubernetes-server | kubernetes-client)
    for program in "${programs[@]}"; do
      download --output "$dir/bin/$program" "https://dl.k8s.io/release/v$version/bin/$os/$arch/$program" || return 1
      chmod +x "$dir/bin/$program"
    done
    ;;
  etcd) # envtest's archive has an etcd for every platform
    download "https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v1.34.0/envtest-v1.34.0-$os-$arch.tar.gz" |
      tar -xz -C "$dir/bin" --strip-components 2 controller-tools/envtest/etcd
    ;;
  prometheus)
    local archive=prometheus-$version.$os-$arch
    download "https://github.com/prometheus/prometheus/releases/download/v$version/$archive.tar.gz" |
      tar -xz -C "$dir/bin" --strip-components 1 "$archive/promtool"
    ;;
  docker-registry)
    download "https://github.com/distribution/distribution/releases/download/v$version/registry_${version}_${os}_$arch.tar.gz" |
      tar -xz -C "$dir/bin" registry && mv "$dir/bin/registry" "$dir/bin/docker-registry"
    ;;
  syft) GOBIN=$dir/bin go install "github.com/anchore/syft/cmd/syft@v$version" ;;
  crane) GOBIN=$dir/bin go install "github.com/google/go-containerregistry/cmd/crane@v$version" ;;
  actionlint) GOBIN=$dir/bin go install "github.com/rhysd/actionlint/cmd/actionlint@v$version" ;;
  kubernetes-helm) GOBIN=$dir/bin go install "helm.sh/helm/v${version%%.*}/cmd/helm@v$version" ;;
  kustomize) GOBIN=$dir/bin go install "sigs.k8s.io/kustomize/kustomize/v5@v$version" ;;
  go-sops) GOBIN=$dir/bin go install "github.com/getsops/sops/v3/cmd/sops@v$version" ;;
  golangci-lint) GOBIN=$dir/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version" ;;
  *) return 1 ;;
  esac
}

# Outside of our module, Go downloads one without adding it to go.mod.
from_module() {
  local module=${programs[0]} file=${programs[1]} source
  source=$(cd "$dir" && GO111MODULE=on go mod download -json "$module@v$version" | sed -n 's/^\t"Dir": "\(.*\)",$/\1/p')
  install -m 644 "$source/$file" "$dir/crd.yaml"
}

get() {
  if [[ $name == crd-* ]]; then
    from_module
  else
    from_user || from_conda || from_debian || from_makers
  fi
}

status=0
while read -r -u 3 group name version rest; do
  [[ -n $group && " $* " == *" $group "* ]] || continue
  read -r -a programs <<<"$rest"
  dir=$tools/$name-$version
  [[ ! -e $dir/complete ]] || continue
  echo "Getting $name $version" >&2
  mkdir -p "$dir/bin"
  if get; then
    touch "$dir/complete"
  else
    rm -rf "$dir"
    echo "Cannot get $name $version. Install micromamba, or set LAB_BIN to a directory that has: $rest" >&2
    status=1
  fi
done 3<<<"$packages"
exit $status
