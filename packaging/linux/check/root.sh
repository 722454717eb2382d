#!/usr/bin/env bash
# Minimal Debian roots to try packages in. `run` sources this, in a mount namespace of its own.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/tensorloupe/roots
# The root in use.
guest=

debian_mirror() {
    # shellcheck disable=SC2016 # These are apt's fields.
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $1" 'Identifier: Packages' | head -n 1
}

# Makes the archive of a root once, from the mirror that this machine's apt uses.
base_archive() {
    local suite mirror
    suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    local archive=$cache/$suite.tar folder=${work:?}/base
    if [[ ! -f $archive ]]; then
        mirror=$(debian_mirror "$suite")
        [[ -n $mirror ]] || fail "apt knows no Debian mirror for $suite; run apt-get update"
        mkdir -p "$cache/archives/partial"
        quietly debootstrap --variant=minbase --cache-dir="$cache/archives" "$suite" "$folder" "$mirror"
        echo force-unsafe-io >"$folder/etc/dpkg/dpkg.cfg.d/unsafe-io"
        # The packages are built against this machine's libraries, which may come from the updates.
        # shellcheck disable=SC2016 # These are apt's fields.
        apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Identifier: Packages' |
            sort -u >"$folder/etc/apt/sources.list"
        apt-config dump Acquire::http Acquire::https >"$folder/etc/apt/apt.conf.d/network"
        rm -f "$folder"/var/cache/apt/archives/*.deb
        tar -C "$folder" -cf "$archive.new" .
        mv "$archive.new" "$archive"
    fi
    echo "$archive"
}

leave_root() {
    [[ -n $guest ]] || return 0
    umount "$guest"/{proc,dist,var/cache/apt/archives}
    rm -rf --one-file-system "$guest"
    guest=
}

# Replaces the root in use with a fresh one, which sees the packages in /dist.
fresh_root() {
    local archive
    archive=$(base_archive)
    leave_root
    mkdir -p "$work/root/dist"
    tar -C "$work/root" -xf "$archive"
    cp -L /etc/hosts /etc/resolv.conf "$work/root/etc"
    mount -t proc proc "$work/root/proc"
    mount --bind -o ro "${dist:?}" "$work/root/dist"
    mount --bind "$cache/archives" "$work/root/var/cache/apt/archives"
    guest=$work/root
    guest_apt update
}

as_admin() { env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive chroot "$guest" "$@"; }

as_user() {
    env -i PATH=/usr/sbin:/usr/bin HOME=/home/user XDG_RUNTIME_DIR=/home/user/run LANG=C.UTF-8 DISPLAY="${display:-}" \
        chroot --userspec=1000:1000 "$guest" env --chdir=/home/user "$@"
}

guest_apt() { quietly as_admin apt-get --yes --no-install-recommends "$@"; }

# Every path with its size, but for what the package managers and the caches keep for themselves.
list_root() {
    (cd "$guest" && find . -xdev \( -path './var/cache' -o -path './var/log' -o -path './var/lib/dpkg/*-old' \
        -o -path './var/lib/dpkg/status' -o -path './var/lib/apt' -o -path './var/lib/rpm' \) -prune \
        -o -type d -printf '%p/\n' -o -printf '%p %s\n' | sort)
}

remember_root() { list_root >"$work/remembered"; }

expect_nothing_left() {
    list_root | diff "$work/remembered" - || fail "uninstalling left these differences"
    pass "uninstalling leaves nothing behind"
}

# expect_no_library PATTERN...
expect_no_library() {
    local pattern found
    for pattern in "$@"; do
        found=$(find "$guest" -xdev -path "$guest/var/cache" -prune -o -name "$pattern" -print)
        [[ -z $found ]] || fail "the root has $found"
    done
    pass "the root has no $*"
}
