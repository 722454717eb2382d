# shellcheck shell=bash
# What the checks of the Windows and macOS packages share.
export LC_ALL=C.UTF-8

# expect WHAT ACTUAL EXPECTED
expect() {
    if [[ $2 != "$3" ]]; then
        printf 'FAILED: %s\n' "$1" >&2
        diff <(echo "$3") <(echo "$2") >&2 || true
        exit 1
    fi
    echo "ok: $1"
}

files_in() { (cd "$1" && find . -type f -printf '%P\n' | sort); }
