# shellcheck shell=bash
# Installs the programs that host and check the bindings. Those that the system lacks go into a cache folder.

source scripts/packages.sh

tools=${XDG_CACHE_HOME:-$HOME/.cache}/landform
mkdir -p "$tools/bin"
export PATH=$tools/bin:$PATH

# Makes a virtual environment, and installs some packages into it.
make_python_environment() {
    local folder=$1
    shift
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    [[ -x $folder/bin/pip ]] || python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
}

need_cbindgen() {
    local version=0.29.4
    [[ $("$tools/bin/cbindgen" --version 2>/dev/null) == *$version ]] ||
        cargo install --quiet --locked --debug --root "$tools" --target-dir "$tools/build" "cbindgen@$version"
    rm -rf "$tools/build"
}

need_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
    command -v dotnet >/dev/null && return
    if ! command -v micromamba >/dev/null; then
        echo "Install the .NET 10 SDK, or micromamba so that this script can." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$tools/dotnet" --channel conda-forge 'dotnet-sdk=10.*'
    ln -sf "$tools/dotnet/lib/dotnet/dotnet" "$tools/bin/dotnet"
}

# Only Debian's unstable release has Godot 4. Its packages are unpacked into a folder, and Godot is started through
# their own loader, so nothing on the system changes.
need_godot() {
    export GODOT_SILENCE_ROOT_WARNING=1
    [[ $(godot --version 2>/dev/null) == 4.* ]] && return
    [[ -x /usr/sbin/debootstrap ]] || install_packages debootstrap
    rm -rf "$tools/godot"
    mkdir -p "$tools/godot"
    as_root /usr/sbin/debootstrap --variant=minbase --download-only --include=godot sid "$tools/packages" >/dev/null
    for package in "$tools"/packages/var/cache/apt/archives/*.deb; do
        dpkg --extract "$package" "$tools/godot"
    done
    as_root rm -rf "$tools/packages"

    local folder
    folder=usr/lib/$(cc -print-multiarch)
    local own=$tools/godot/$folder
    local loaders=("$own"/ld-linux-*.so.*)
    printf '#!/usr/bin/env bash\nexec %q --library-path %q %q "$@"\n' \
        "${loaders[0]}" "$own:$own/pulseaudio:/$folder" "$tools/godot/usr/bin/godot" >"$tools/bin/godot"
    chmod +x "$tools/bin/godot"
    hash -r
}
