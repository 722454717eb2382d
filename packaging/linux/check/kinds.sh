#!/usr/bin/env bash
# The check of each kind of package. `run` sources this.

# What a desktop has anyway, so that the triggers of these packages run too.
desktop_packages=(desktop-file-utils hicolor-icon-theme shared-mime-info)
# What the self-contained packages take from a system that has it, in place of their own.
preferred_packages=(fontconfig fonts-dejavu-core libx11-data xkb-data)

# So that the root before the package differs from the root after it by that package alone.
install_dependencies() { guest_apt satisfy "$(dpkg-deb --field "${dist:?}/$1" Depends)"; }

expect_file_associations() {
    grep -qx 'application/x-safetensors=org.tensorloupe.Tensorloupe.desktop;' \
        "${guest:?}/usr/share/applications/mimeinfo.cache" || fail "the desktop entry is not registered"
    grep -qF '*.safetensors' "$guest/usr/share/mime/globs2" || fail "the MIME types are not registered"
    pass "the desktop knows to open a .safetensors file with it"
}

check_deb() {
    local cli whole
    cli=$(package 'tensorloupe-cli_*.deb')
    whole=$(package 'tensorloupe_*.deb')
    quietly lintian --allow-root --fail-on error,warning "$dist"/*.deb
    pass "lintian is clean"

    fresh_root
    install_dependencies "$cli"
    remember_root
    guest_apt install "/dist/$cli"
    expect_no_library 'libQt*' 'libX11*' 'libcud*'
    use_command_line tensorloupe
    guest_apt remove tensorloupe-cli
    expect_nothing_left

    install_dependencies "$whole"
    guest_apt install "${desktop_packages[@]}"
    remember_root
    guest_apt install "/dist/$cli"
    guest_apt install "/dist/$whole"
    expect_file_associations
    use_command_line tensorloupe
    use_window tensorloupe deb
    guest_apt remove tensorloupe
    expect_nothing_left
}

# Builds the first example of the library's page.
check_library() {
    local library output
    library=$(package 'libtensorloupe-dev_*.deb')
    block() { awk -v start="\`\`\`$1" '$0 == "```" && found { exit } found; $0 == start { found = 1 }' "${root:?}/docs/library.md"; }
    fresh_root
    guest_apt install "/dist/$library" g++ cmake make
    install -d -o 1000 -g 1000 "$guest/home/user"
    block cmake >"$guest/home/user/CMakeLists.txt"
    block cpp >"$guest/home/user/main.cpp"
    quietly as_user cmake -S . -B build
    quietly as_user cmake --build build
    output=$(as_user build/example)
    [[ $output == "$(block text)" ]] || fail "the example prints $output"
    pass "a program builds against the library, and runs"
}

guest_rpm() { quietly rpm --root "$guest" --dbpath /var/lib/rpm "$@"; }

# A Debian root has no rpm database. This enters the C library that it really has, so that rpm checks the requirement.
declare_libc_to_rpm() {
    {
        printf '%s\n' 'Name: system' 'Version: 1' 'Release: 1' 'Summary: The root' 'License: none'
        find "$guest/usr/lib" -name libc.so.6 | "$(rpm --eval '%{_rpmconfigdir}')/elfdeps" --provides | sed 's/^/Provides: /'
        printf '%s\n' '%description' '%files'
    } >"${work:?}/system.spec"
    quietly rpmbuild -bb --define "_topdir $work/system" "$work/system.spec"
    guest_rpm --install "$work"/system/RPMS/*/system-*.rpm
}

check_rpm() {
    local cli whole
    cli=$(package 'tensorloupe-cli-*.rpm')
    whole=$(package 'tensorloupe-[0-9]*.rpm')

    fresh_root
    declare_libc_to_rpm
    remember_root
    guest_rpm --install "$dist/$cli"
    expect_no_library 'libQt*' 'libX11*' 'libcud*'
    use_command_line tensorloupe
    guest_rpm --erase tensorloupe-cli
    expect_nothing_left

    guest_rpm --install "$dist/$cli"
    guest_rpm --upgrade "$dist/$whole"
    use_command_line tensorloupe
    use_window tensorloupe rpm
    guest_rpm --erase tensorloupe
    expect_nothing_left
}

# unpack_bundle FOLDER
unpack_bundle() {
    local bundle
    bundle=$(package 'tensorloupe-*.tar.xz')
    mkdir -p "$1"
    tar -C "$1" --strip-components=1 -xf "$dist/$bundle"
}

# A root of nothing but the bundle and the C library that it was built for.
use_with_oldest_glibc() {
    local old=$work/oldest
    unpack_bundle "$old"
    mkdir "$old"/{dev,lib64,proc,tmp}
    cp -L "$root"/.cache/conda/x86_64-conda-linux-gnu/sysroot/lib64/{ld-linux-x86-64,lib{c,dl,m,pthread,resolv,rt,util}}.so.? \
        "$old/lib64"
    cp -a /dev/{null,urandom} "$old/dev"
    cp "$root/tests/data/codecs/filters.h5" "$old/tmp"
    local in_old_root=(env -i HOME=/tmp LANG=C.UTF-8 QT_QPA_PLATFORM=offscreen unshare --root="$old" --mount-proc)
    quietly "${in_old_root[@]}" /bin/tensorloupe stats /tmp/filters.h5
    quietly "${in_old_root[@]}" /bin/tensorloupe /tmp/filters.h5 --screenshot /tmp/window.png
    cp "$old/tmp/window.png" "${screenshots:?}/bundle-oldest-glibc.png"
    pass "it reads and shows an HDF5 file with $("${in_old_root[@]}" /lib64/libc.so.6 | grep -o 'GNU C Library.*version [0-9.]*')"
}

check_bundle() {
    local folder='/opt/moved here'
    fresh_root
    expect_no_library 'libQt*' 'libhdf5*' 'libX11*' 'libfontconfig*' '*.ttf'
    remember_root
    unpack_bundle "$guest$folder"
    use_command_line "$folder/bin/tensorloupe"
    use_window "$folder/bin/tensorloupe" bundle
    rm -r "$guest$folder"
    expect_nothing_left

    guest_apt install "${preferred_packages[@]}"
    unpack_bundle "$guest$folder"
    use_window "$folder/bin/tensorloupe" bundle-on-desktop
    use_with_oldest_glibc
}
