#!/bin/sh
# Prints the folder that holds a tool, installing it under .tools if need be.
# Usage: hack/tool.sh control-plane|helm3|helm4|golangci-lint
set -eu

tools=${TRIMTAB_TOOLS:-$(cd "$(dirname "$0")/.." && pwd)/.tools}
name=${1:?name a tool}

has() {
	folder=$1
	shift
	for program; do [ -x "$folder/$program" ] || return 1; done
}

# from_conda PROGRAMS SPEC... succeeds if the programs are there afterwards.
from_conda() {
	programs=$1
	shift
	# shellcheck disable=SC2086 # PROGRAMS is a list.
	if ! has "$tools/$name/bin" $programs && command -v micromamba >/dev/null; then
		echo "Installing $* from conda-forge into $tools/$name" >&2
		micromamba create --yes --quiet --prefix "$tools/$name" --override-channels --channel conda-forge "$@" >&2 || return 1
	fi
	# shellcheck disable=SC2086
	has "$tools/$name/bin" $programs && echo "$tools/$name/bin"
}

# from_path PROGRAM PATTERN ARGUMENT... takes an installed program whose version matches.
from_path() {
	program=$1 pattern=$2
	shift 2
	command -v "$program" >/dev/null && "$program" "$@" 2>/dev/null | grep -q "$pattern" && dirname "$(command -v "$program")"
}

from_go() {
	has "$tools/$name/bin" "$1" || GOBIN="$tools/$name/bin" go install "$2" >&2 || return 1
	echo "$tools/$name/bin"
}

fail() {
	echo "$*" >&2
	exit 1
}

case $name in
control-plane)
	if [ -n "${KUBEBUILDER_ASSETS:-}" ]; then
		has "$KUBEBUILDER_ASSETS" etcd kube-apiserver kubectl ||
			fail "KUBEBUILDER_ASSETS=$KUBEBUILDER_ASSETS must hold etcd, kube-apiserver and kubectl. Add them, or unset it."
		echo "$KUBEBUILDER_ASSETS"
		exit
	fi
	from_conda "etcd kube-apiserver kubectl" kubernetes-server=1.34 kubernetes-client=1.34 etcd ||
		go run sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3 use 1.34.x --bin-dir "$tools/envtest" -p path ||
		fail "No control plane found. Install micromamba, or set KUBEBUILDER_ASSETS to a folder with etcd, kube-apiserver and kubectl (1.30 or later)."
	;;
helm3)
	from_conda helm kubernetes-helm=3.19 || from_path helm '^v3' version --short || from_go helm helm.sh/helm/v3/cmd/helm@v3.19.0 ||
		fail "Helm 3 not found. Install micromamba, or put Helm 3 on the PATH."
	;;
helm4)
	from_conda helm kubernetes-helm=4.2 || from_path helm '^v4' version --short || from_go helm helm.sh/helm/v4/cmd/helm@v4.2.0 ||
		fail "Helm 4 not found. Install micromamba, or put Helm 4 on the PATH."
	;;
golangci-lint)
	from_conda golangci-lint golangci-lint=2.12 || from_path golangci-lint 'version 2' version ||
		from_go golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 ||
		fail "golangci-lint not found. Install micromamba, or put version 2 on the PATH."
	;;
*)
	fail "Unknown tool $name."
	;;
esac
