#!/usr/bin/env bash
# Uses an installed Tensorloupe as an ordinary user of the root does. `run` sources this.

# The X display, once there is one.
display=

expect_values() {
    local program=$1 file=$2 expected=$3 actual
    actual=$(as_user "$program" cat "$file" -v 'x.ravel()')
    [[ $actual == "$expected" ]] || fail "$file holds $actual, not $expected"
}

# make_home PROGRAM gives the user a.npy, a.safetensors and a.h5, each with [[1, 2, 3], [4, 5, 6]].
make_home() {
    local extension
    install -d -o 1000 -g 1000 "${guest:?}/home/user"
    install -d -o 1000 -g 1000 -m 700 "$guest/home/user/run"
    printf '\1\2\3\4\5\6' >"$guest/home/user/a.raw"
    for extension in npy safetensors h5; do
        quietly as_user "$1" export a.raw --dtype uint8 --shape 2,3 -o "a.$extension"
    done
}

remove_home() { rm -r "${guest:?}/home/user"; }

# use_command_line PROGRAM
use_command_line() {
    local program=$1 file
    make_home "$program"
    for file in a.npy a.safetensors a.h5; do
        as_user "$program" edit "$file" -e 'x[1, 2] = 60'
        expect_values "$program" "$file" '[ 1  2  3  4  5 60]'
    done
    # Another program wrote this one, with every filter that is supported.
    cp "${root:?}/tests/data/codecs/filters.h5" "$guest/home/user"
    quietly as_user "$program" stats filters.h5
    remove_home
    pass "the command line opens, edits and saves NumPy, safetensors and HDF5 files"
}

start_display() {
    [[ -z $display ]] || return 0
    Xvfb ${LOUPE_CHECK_DISPLAY:+"$LOUPE_CHECK_DISPLAY"} -displayfd 3 -screen 0 1400x900x24 -nolisten tcp -noreset 3>"${work:?}/display" 2>/dev/null &
    wait_until "Xvfb starts" test -s "$work/display"
    display=:$(<"$work/display")
}

# wait_until WHAT COMMAND...
wait_until() {
    local turn
    for ((turn = 0; turn < 300; ++turn)); do
        if "${@:2}" >/dev/null 2>&1; then return 0; fi
        sleep 0.2
    done
    fail "timed out before $1"
}

keyboard() { DISPLAY=$display xdotool "$@"; }

has_ended() { ! kill -0 "$1"; }

# Types 42 into the first cell and saves. Keys that come before the values are shown are lost, so it may take more tries.
edit_until_saved() {
    keyboard search --onlyvisible --name Tensorloupe windowfocus key --window 0 Escape 4 2 Return ctrl+Home ctrl+s
    sleep 1
    (expect_values "$1" "$2" '[42  2  3  4  5  6]')
}

# use_window PROGRAM NAME leaves its screenshots in build/package-screenshots.
use_window() {
    local program=$1 name=$2 file window
    start_display
    make_home "$program"
    mkdir -p "${screenshots:?}"
    for file in a.npy a.h5; do
        as_user "$program" "$file" &
        window=$!
        wait_until "the window saved $file" edit_until_saved "$program" "$file"
        keyboard key ctrl+q
        wait_until "the window closed" has_ended "$window"
        wait "$window" || fail "the window ended with status $?"
        as_user "$program" "$file" --screenshot window.png
        [[ $(file --brief "$guest/home/user/window.png") == PNG* ]] || fail "the screenshot of $file is no PNG"
        cp "$guest/home/user/window.png" "$screenshots/$name-$file.png"
    done
    remove_home
    pass "the window opens, edits and saves NumPy and HDF5 files"
}
