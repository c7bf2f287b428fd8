#!/usr/bin/env bash
# Installs what is missing and renders the demo scene to demo.png. Arguments go to `antumbra render`.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

output=(-o demo.png)
for argument; do
    case $argument in -o* | --output | --output=*) output=() ;; esac
done

set_up_renderer
exec cargo run --release --manifest-path "$root/Cargo.toml" -- render "${output[@]}" "$@"
