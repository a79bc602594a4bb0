# shellcheck shell=bash
# What `.ci/run` and `.ci/platforms` share. Both run from the repository's root.

second=$PWD/build/platforms

# conda_folder NAME ARGUMENT...: makes $second/NAME from conda-forge, unless it is there.
conda_folder() {
    [ -d "$second/$1/conda-meta" ] || micromamba create -y -q -p "$second/$1" -c conda-forge "${@:2}"
}

# Runs a command under an X server of its own.
with_display() (
    coproc server { exec Xvfb -displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset 2>/dev/null; }
    # shellcheck disable=SC2154
    trap 'kill "$server_PID"' EXIT
    read -r number <&"${server[0]}"
    DISPLAY=:$number "$@"
)

# Runs a command on Zink, which is OpenGL on Vulkan, over the software driver lavapipe.
on_zink() {
    VK_ICD_FILENAMES=${LAVAPIPE:-$(echo /usr/share/vulkan/icd.d/lvp_icd*.json)} \
        LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=zink with_display "$@"
}

# doctor_of PATTERN COMMAND...: runs the doctor through that command. Mesa falls back in silence, so it must name PATTERN.
doctor_of() {
    local report status=0
    report=$("${@:2}" -m engine.cli doctor) || status=$?
    echo "$report"
    [ "$status" = 0 ] && grep -q "$1" <<<"$report"
}
