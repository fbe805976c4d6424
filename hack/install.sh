#!/bin/sh
# Installs deploy/install.yaml with the given image. The registration goes last,
# once the pods are ready, so pods that cannot start never block a write.
set -eu

image=${1:-}
if [ -z "$image" ]; then
	echo "Give the image that you pushed: make install IMAGE=registry.example/trimtab:v0.1.0" >&2
	exit 2
fi
kubectl=${KUBECTL:-kubectl}

apply() {
	sed "s|image: \"trimtab:.*\"|image: \"$image\"|" "$(dirname "$0")/../deploy/install.yaml" |
		"$kubectl" apply --server-side --force-conflicts --field-manager trimtab-install --selector "$1" -f -
}

apply 'app.kubernetes.io/component!=registration'
if ! "$kubectl" --namespace trimtab-system rollout status deployment/trimtab --timeout "${TIMEOUT:-3m}"; then
	echo "The pods are not ready, so the registration was not applied. See: kubectl -n trimtab-system describe pods" >&2
	exit 1
fi
apply 'app.kubernetes.io/component=registration'
