#!/usr/bin/env bash
# Stands in for the archiver when Rust is checked for another system. Build scripts expect the library to exist
# afterwards, but nothing reads it.
set -euo pipefail

for argument; do
    case $argument in
        *.a | *.lib) printf '!<arch>\n' >"${argument#-out:}" ;;
    esac
done
