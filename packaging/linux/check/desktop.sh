#!/usr/bin/env bash
# Checks the completions, the desktop files, and what a file manager makes of the fixtures with them. `run` sources this.

# expect_type TYPE FIXTURE NAME... gives the fixture each of these names.
expect_type() {
    local type=$1 fixture=$2 name found
    [[ $fixture == /* ]] || fixture=${root:?}/tests/data/$fixture
    for name in "${@:3}"; do
        cp "$fixture" "${work:?}/desktop/$name"
        found=$(XDG_DATA_HOME=$work/desktop XDG_DATA_DIRS=$work/desktop gio info --attributes=standard::content-type \
            "$work/desktop/$name" | sed -n 's/.*content-type: //p')
        [[ $found == "$type" ]] || fail "$fixture, named $name, is $found and not $type"
    done
}

# Types that Tensorloupe opens are listed in the desktop entry, too.
expect_our_type() {
    expect_type "$@"
    grep -qE "^MimeType=(.*;)?${1//+/\\+};" "$work"/desktop/applications/*.desktop || fail "the desktop entry lacks $1"
}

check_media_types() {
    local json=vertex/request.json
    expect_our_type application/x-npy npy/records.npy a.npy unnamed
    expect_our_type application/x-npz npz/stored.npz a.npz unnamed
    expect_our_type application/x-npz npz/deflated.npz a.npz unnamed
    expect_our_type application/x-safetensors safetensors/dtypes.safetensors a.safetensors unnamed
    expect_our_type application/x-safetensors-index+json $json model.safetensors.index.json
    expect_our_type application/x-pytorch torch/checkpoint.pt a.pt a.pth a.ckpt pytorch_model.bin
    expect_our_type application/x-pytorch torch/legacy.pt a.pt a.pth
    expect_our_type application/x-pytorch torch/script.pt a.pt a.ptl
    expect_our_type application/x-gguf gguf/little.gguf a.gguf unnamed
    expect_our_type application/x-gguf gguf/big.gguf unnamed
    expect_our_type application/x-onnx onnx/model.onnx a.onnx
    printf '\10\11\22\7pytorch\32\0052.4.0' >"$work/exported"
    expect_our_type application/x-onnx "$work/exported" unnamed
    expect_our_type application/x-zarr+zip conventions/weather2.zip a.zarr.zip unnamed
    expect_our_type application/x-zarr+zip conventions/weather3.zip unnamed
    expect_our_type application/x-zarr-metadata+json $json zarr.json .zgroup .zarray
    expect_our_type application/x-matlab-hdf5 conventions/variables.mat a.mat
    expect_our_type application/x-hdf conventions/scan.nxs a.h5 a.hdf5 a.nxs
    expect_our_type application/x-netcdf conventions/weather.nc a.nc
    pass "each format is known by its name or its content"

    expect_type application/json $json config.json
    expect_type text/csv text/records.csv a.csv
    expect_type text/plain text/savetxt.txt a.txt site.pth a.mat
    expect_type application/zip seeds/zip64.zip a.zip
    expect_type application/octet-stream onnx/external.data a.bin a.ckpt
    expect_type application/octet-stream vertex/request.pb a.pb
    echo "GGUF is a format" >"$work/note"
    expect_type text/plain "$work/note" unnamed
    pass "other files keep their types"
}

check_desktop() {
    local share=$work/desktop
    cmake --install "$root/build" --prefix "$work/installed" >/dev/null
    quietly "${here:?}/press_tab.py" "$work/installed"
    pass "Tab completes in bash, zsh and fish"
    mv "$work/installed/share" "$share"
    expect_silence desktop-file-validate "$share"/applications/*.desktop
    quietly appstreamcli validate --no-net "$share"/metainfo/*.xml
    pass "desktop-file-validate and appstreamcli validate are clean"
    cp /usr/share/mime/packages/freedesktop.org.xml "$share/mime/packages"
    XDG_DATA_HOME=$share expect_silence update-mime-database "$share/mime"
    check_media_types
}
