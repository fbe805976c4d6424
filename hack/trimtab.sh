#!/bin/sh
# Builds trimtab from this checkout and runs it in the caller's folder. The
# pre-commit hooks and the GitHub Action use it, since no binary is published.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
go build -C "$checkout" -buildvcs=false -o bin/trimtab ./cmd/webhook
exec "$checkout/bin/trimtab" "$@"
