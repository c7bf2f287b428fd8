#!/usr/bin/env bash
# Installs what is missing and runs every check. Some stages need programs that apt may not have: they are
# reported as not run, or with --all-stages are an error.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

case $* in
    '') all_stages=false ;;
    --all-stages) all_stages=true ;;
    *) echo "usage: tools/test.sh [--all-stages]" >&2; exit 2 ;;
esac

run() { say "$*"; "$@"; }

sources() { find . \( -name target -o -name '.?*' \) -prune -o -type f -name "$1" -print; }

lint() {
    local scripts python
    mapfile -t scripts < <(sources '*.sh')
    mapfile -t python < <(sources '*.py')
    run cargo fmt --all --check
    run cargo fmt --check --manifest-path bench/bevy/Cargo.toml
    run shellcheck --external-sources .ci/run "${scripts[@]}"
    run "$cache/python/bin/ruff" check --no-cache "${python[@]}"
    run "$cache/python/bin/ruff" format --no-cache --check "${python[@]}"
    run "$cache/python/bin/mypy" --strict --cache-dir "$cache/mypy" "${python[@]}"
    run cargo clippy --workspace --all-targets -- --deny warnings
    run cargo clippy --lib --no-default-features -- --deny warnings
    RUSTDOCFLAGS='--deny warnings' run cargo doc --workspace --no-deps
}

# The planted fault is a missing barrier that the layer must report, which proves that it is checking.
test_synchronization() {
    set_up_newer_driver
    # Built first, so that the compiler and the linker do not load conda's libraries.
    run cargo test --no-run
    run on_newer_driver cargo test --lib planted_fault -- --ignored
    # conda-forge's lavapipe is built without Wayland, so those tests run only on the system's driver.
    run on_newer_driver cargo test --lib --test gpu --test embed -- --skip wayland
    run on_newer_driver cargo test --test cli -- view:: check_passes --skip wayland
}

# Scores shadows against ray tracing on the driver that the given command chooses, which `check` must describe with the
# pattern that comes first.
score_shadows() {
    local description=$1
    shift
    run "$@" cargo run --quiet -- check --validate | tee "$scratch/check.txt"
    grep --quiet --extended-regexp "$description" "$scratch/check.txt" || fail "the driver is not one with $description"
    run "$@" cargo test --test gpu -- accuracy:: sun:: faults::bias:: overflows
}

# Mesa's shader cache does not tell the two widths apart.
test_narrow_subgroups() {
    score_shadows 'subgroup size +4$' on_newer_driver env LP_NATIVE_VECTOR_WIDTH=128 MESA_SHADER_CACHE_DISABLE=true
}

# SwiftShader has another vendor's compiler, no 16-bit storage, and the coarsest rasterizer that Vulkan allows.
test_swiftshader() {
    score_shadows 'SwiftShader' env VK_DRIVER_FILES="$swiftshader" VK_ICD_FILENAMES="$swiftshader"
}

# The library, the binary, the samples and the tests must all compile for Windows.
check_windows() {
    set_up_windows_library
    run for_windows cargo check --all-targets
}

# tests/embed checks what each sample draws. This checks the file that one writes: a lit floor and the cube's shadow.
test_sample() {
    run cargo run --example still -- "$scratch/still.png"
    [[ $(convert "$scratch/still.png" -format '%[fx:p{990,570}.r > 0.4 && p{480,310}.r == 0]' info:) == 1 ]] ||
        fail "the sample's image does not show the shadow"
}

# These are ignored by default, as not every machine has RenderDoc.
test_captures() {
    run cargo test --test cli -- --ignored
    run cargo test --test embed capture:: -- --ignored
}

# The build from the package proves that it holds all that a build needs.
test_package() {
    run cargo package --workspace --allow-dirty
    ! cargo tree --no-default-features --edges normal --prefix none | grep -E '^(winit|egui|clap)' ||
        fail "the library alone depends on the command line's crates"
}

set_up_renderer
install_packages vulkan-validationlayers shellcheck python3-venv \
    xvfb xauth x11-utils xdotool imagemagick libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 \
    sway grim
set_up_renderdoc
set_up_swiftshader
set_up_rust_linters
set_up_python_linters

not_run=()
has micromamba || not_run+=("The tests with synchronization validation and with subgroups of 4 need a newer lavapipe and
layer, from conda-forge: install micromamba as its manual describes, and put it on PATH.")
has micromamba || not_run+=("The check of the Windows build needs Rust's library for Windows, from conda-forge: it too
needs micromamba.")
[[ -f $swiftshader ]] || not_run+=("The tests on SwiftShader need that driver, which comes with Chromium: name its
vk_swiftshader_icd.json in SWIFTSHADER_ICD.")
has_renderdoc || not_run+=("The tests of captures need RenderDoc's Vulkan layer and its Python module: install
RenderDoc, run 'renderdoccmd vulkanlayer --register --user', and name a Python that imports renderdoc in
RENDERDOC_PYTHON.")
if $all_stages && ((${#not_run[@]})); then
    fail "not every stage can run.$(printf '\n%s' "${not_run[@]}")"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

lint
if has micromamba; then check_windows; fi
run cargo test --workspace --no-fail-fast
if has micromamba; then test_synchronization; test_narrow_subgroups; fi
if [[ -f $swiftshader ]]; then test_swiftshader; fi
test_sample
if has_renderdoc; then test_captures; fi
test_package

if ((${#not_run[@]})); then
    say "The stages that ran passed, but ${#not_run[@]} did NOT RUN."
    printf '%s\n' "${not_run[@]}" >&2
else
    say "Every stage passed."
fi
