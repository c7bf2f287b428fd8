# shellcheck shell=bash
# Set-up that the other scripts source. On Debian and Ubuntu it installs what is missing, and says so first.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=$root/target/tools

say() { printf '\n==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }

apt_get() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@")
    if ((EUID == 0)); then
        "${command[@]}"
    elif has sudo; then
        sudo "${command[@]}"
    else
        fail "there is no sudo: run 'apt-get $*' as root, then try again"
    fi
}

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]; }

# Whether a package is installed, or this release of the distribution has it.
is_offered() {
    has apt-get || return 1
    is_installed "$1" && return
    if ! compgen -G '/var/lib/apt/lists/*_Packages*' >/dev/null; then
        say "Fetching apt's package lists, to look for $1"
        apt_get update || fail "apt's package lists could not be fetched"
    fi
    [[ -n $(apt-cache madison "$1") ]]
}

install_packages() {
    if ! has apt-get; then
        say "There is no apt here, so nothing is installed. This needs your system's equivalents of: $*"
        return
    fi
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    if ((${#missing[@]})); then
        say "Installing system packages: ${missing[*]}"
        apt_get update
        apt_get install --yes --no-install-recommends "${missing[@]}"
    fi
}

# All that building and rendering need. Mesa's drivers include lavapipe, which renders where there is no GPU.
set_up_renderer() {
    has cargo || fail "cargo is not on PATH: install Rust first"
    local shaderc=(libshaderc-dev glslang-dev spirv-tools)
    if has apt-get && ! is_offered libshaderc-dev; then
        # With these, the shaderc crate builds its own copy.
        shaderc=(cmake git make python3)
    fi
    install_packages g++ pkg-config "${shaderc[@]}" libvulkan1 mesa-vulkan-drivers
}

set_up_rust_linters() {
    if ! { cargo fmt --version && cargo clippy --version; } &>/dev/null; then
        has rustup || fail "rustfmt and clippy are needed: install them as you installed Rust"
        say "Installing Rust components: rustfmt clippy"
        rustup component add rustfmt clippy
    fi
}

# Leaves ruff and mypy in $cache/python/bin. Their versions are fixed, so that a new rule cannot fail old code.
set_up_python_linters() {
    local linters=(ruff==0.17.8 mypy==2.5.0) requirements=$root/bench/requirements.txt stamp=$cache/python/installed wanted
    wanted="${linters[*]} $(xargs <"$requirements")"
    if [[ ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then
        say "Installing into $cache/python: $wanted"
        python3 -m venv --clear "$cache/python"
        "$cache/python/bin/pip" install --quiet --disable-pip-version-check "${linters[@]}" --requirement "$requirements"
        echo "$wanted" >"$stamp"
    fi
}

# Leaves conda-forge's lavapipe and validation layer in $cache/mesa. It needs micromamba.
set_up_newer_driver() {
    local packages=('mesa-lavapipe>=26.2' 'vulkan-validation-layers>=1.4.341') stamp=$cache/mesa/installed
    if [[ ! -f $stamp || $(<"$stamp") != "${packages[*]}" ]]; then
        say "Installing from conda-forge into $cache/mesa: ${packages[*]}"
        rm -rf "$cache/mesa"
        micromamba create --quiet --yes --prefix "$cache/mesa" --override-channels --channel conda-forge "${packages[@]}"
        echo "${packages[*]}" >"$stamp"
    fi
}

# Runs a command on that driver and layer, with synchronization validation.
on_newer_driver() {
    local mesa=$cache/mesa driver
    driver=$mesa/share/vulkan/icd.d/lvp_icd.$(uname -m).json
    # The layer needs conda's libstdc++. Without the heuristic it misses hazards in shaders, and the
    # deprecated VK_LAYER_ENABLES would override both settings.
    env -u VK_LAYER_ENABLES VK_DRIVER_FILES="$driver" VK_ICD_FILENAMES="$driver" \
        VK_LAYER_PATH="$mesa/share/vulkan/explicit_layer.d" LD_LIBRARY_PATH="$mesa/lib" \
        VK_LAYER_VALIDATE_SYNC=1 VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC=1 "$@"
}

windows=x86_64-pc-windows-msvc

# Leaves conda-forge's Rust library for Windows in $cache/windows. It needs micromamba. A compiler reads only the
# library of its own version.
set_up_windows_library() {
    local package stamp=$cache/windows/installed
    package=rust-std-$windows=$(rustc --version | cut --delimiter ' ' --fields 2)
    if [[ ! -f $stamp || $(<"$stamp") != "$package" ]]; then
        say "Installing from conda-forge into $cache/windows: $package"
        rm -rf "$cache/windows"
        micromamba create --quiet --yes --prefix "$cache/windows" --override-channels --channel conda-forge "$package"
        echo "$package" >"$stamp"
    fi
}

# Runs a cargo command that checks the Rust for Windows, and builds and links nothing for it. DOCS_RS keeps shaderc from
# looking for its library, and the other crates' C++ goes to stand-ins.
for_windows() {
    local target=${windows//-/_}
    env DOCS_RS=1 "CC_$target=true" "CXX_$target=true" "AR_$target=$root/tools/empty-archive.sh" \
        "$@" --target "$windows" --config "target.$windows.rustflags = ['--sysroot', '$cache/windows']"
}

has_renderdoc_layer() {
    local folder
    for folder in /etc /usr/share /usr/local/share "${XDG_DATA_HOME:-${HOME:-}/.local/share}"; do
        grep --quiet --no-messages VK_LAYER_RENDERDOC_Capture "$folder"/vulkan/implicit_layer.d/*.json && return
    done
    return 1
}

has_renderdoc() { has_renderdoc_layer && "${RENDERDOC_PYTHON:-/usr/bin/python3}" -c 'import renderdoc' 2>/dev/null; }

# Not every release of Debian and Ubuntu has RenderDoc.
set_up_renderdoc() {
    if ! has_renderdoc && is_offered python3-renderdoc; then
        install_packages librenderdoc python3-renderdoc
    fi
}

swiftshader=${SWIFTSHADER_ICD:-/usr/lib/chromium/vk_swiftshader_icd.json}

# Debian has SwiftShader only as a part of Chromium.
set_up_swiftshader() {
    if [[ ! -f $swiftshader ]] && is_offered chromium-common; then
        install_packages chromium-common
    fi
}
