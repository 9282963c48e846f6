# shellcheck shell=bash
# What the scripts share.

# Mesa complains at length if this is not set.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-/tmp}

target_binary() {
    "${CARGO_TARGET_DIR:-target}/release/landform" "$@"
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "Install this system's equivalents of: $*" >&2
        exit 1
    fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -y)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --no-install-recommends "$@"
}
