# shellcheck shell=bash
# What the scripts share.

# Mesa complains at length if this is not set.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-/tmp}

target_binary() {
    "${CARGO_TARGET_DIR:-target}/release/landform" "$@"
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "Install this system's equivalents of: $*" >&2
        exit 1
    fi
    local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y)
    "${apt[@]}" update
    "${apt[@]}" install --no-install-recommends "$@"
}

# Installs Mesa's software drivers, unless the binary already finds a GPU.
need_adapter() {
    if [[ $(target_binary adapters --json) != *'"api":"'[vmd]* ]]; then
        install_packages mesa-vulkan-drivers libvulkan1 libegl1 libegl-mesa0 libgl1-mesa-dri
    fi
}
