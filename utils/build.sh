# shellcheck shell=bash
# Builds the checkout. Sourced by the other scripts, which set `root` to its top directory.

# build_tree DIRECTORY [CMAKE OPTION]... shows progress on a terminal, and otherwise only what went
# wrong. It writes only to stderr, and builds the targets in the array `targets`, or else all.
build_tree() {
    local directory=${root:?}/$1 log
    local compile=(cmake --build "$directory" -j "${JOBS:-$(nproc)}" --target "${targets[@]:-all}")
    if command -v ninja > /dev/null; then
        local -x CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
    fi
    if ! log=$(cmake -S "$root" -B "$directory" "${@:2}" 2>&1); then
        echo "$log"
        return 1
    fi
    if [[ -t 2 ]]; then
        "${compile[@]}"
    elif ! log=$("${compile[@]}" 2>&1); then
        grep -v '^\[[ 0-9/%]*\] ' <<< "$log"
        return 1
    fi
} >&2
