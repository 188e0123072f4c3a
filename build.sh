#!/usr/bin/env bash
# Builds hip-bindings in an environment of its own, .venv, and then runs an example, the tests or the manual's build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

usage() {
    cat <<'TEXT'
usage: ./build.sh [COMMAND] [--libs A,B] [--rocm DIR] [--sanitize | --free-threaded] [-- ARGUMENTS]

  (no command)     generate, compile, install, and run a first example
  test             also run the linters, mypy and pytest; ARGUMENTS go to pytest, and then only pytest runs
  docs             also build the manual, into build/docs
  bench            also time the calls beside hip-python's; ARGUMENTS go to the benchmark

  --libs A,B       build only these libraries, and those that they need; "cuda" names the CUDA layer
  --rocm DIR       build from the headers in DIR/include; "none" takes the committed descriptions
  --sanitize       with test: run the native code's tests under AddressSanitizer and UBSan
  --free-threaded  with test: run the tests of threads and of the call path on Python 3.14t, from conda-forge

PYTHON names the interpreter (default: python3). HIP_PYTHON_BACKEND names the back end that the tests use (default: cpu).
TEXT
}

fail() { echo "error: $*" >&2; exit 2; }
step() { printf '\n== %s\n' "$*"; }

command=example variant= options=()
while (($#)); do
    case $1 in
        test | docs | bench) command=$1 ;;
        --libs | --rocm) (($# > 1)) || fail "$1 needs a value"; options+=("$1=$2"); shift ;;
        --libs=* | --rocm=*) options+=("$1") ;;
        --sanitize | --free-threaded) [[ -z $variant ]] || fail "$1 does not go with $variant"; variant=$1 ;;
        -h | --help) usage; exit ;;
        --) shift; break ;;
        *) usage >&2; fail "unknown argument: $1" ;;
    esac
    shift
done
[[ -z $variant || $command == test ]] || fail "$variant goes with test"
for index in "${!options[@]}"; do
    # A relative folder is the caller's.
    case ${options[index]} in --rocm=none | --rocm=/* | --libs=*) ;; *) options[index]="--rocm=$OLDPWD/${options[index]#*=}" ;; esac
done

# The tests know the committed descriptions, whatever ROCm this machine has.
[[ $command != test || ${options[*]} == *--rocm=* ]] || options+=(--rocm=none)

python=$PWD/.venv/bin/python
export PATH="$PWD/.venv/bin:$PATH"

# The environment is made again if PYTHON names another interpreter than the one that it has.
has_environment() {
    local identity='import sys; print(sys.base_prefix, sys.version)'
    [[ -e .venv/made && -x $python ]] || return
    [[ -z ${PYTHON:-} || $("$PYTHON" -c "$identity" 2>/dev/null) == "$("$python" -c "$identity")" ]]
}

make_environment() {
    local base=${PYTHON:-python3}
    command -v "$base" >/dev/null || fail "there is no $base: install Python 3.10 or later"
    "$base" -c 'import sys; sys.exit(sys.version_info < (3, 10))' || fail "$base is older than 3.10: set PYTHON to a newer one"
    step "Making the environment .venv"
    "$base" -m venv --clear .venv || fail "$base cannot make an environment (on Debian: apt install python3-venv)"
    "$python" -m pip install --quiet 'pip>=25.1'
    touch .venv/made
}

# Runs a command unless it has run for this pyproject.toml.
once() {
    local stamp=.venv/$1.toml title=$2
    shift 2
    cmp -s pyproject.toml "$stamp" && return
    step "$title"
    "$@"
    cp pyproject.toml "$stamp"
}

install_group() { once "$1" "Installing the Python packages for: $1" "$python" -m pip install --quiet --group "$1"; }

install_project() {
    HIP_BINDINGS_BUILT=1 PYTHONWARNINGS=ignore "$python" -m pip install --quiet --no-build-isolation --editable .
    # Cython and mypy search the path, and know nothing of an editable install's import hook.
    printf '%s\n' "$PWD" "$PWD/aliases" >"$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/hip_bindings_checkout.pth"
}

run_example() {
    if [[ ! -e hip/hiprtc.pxd ]]; then
        step "The first example needs hiprtc, which this build leaves out"
        return
    fi
    local count='import sys; from hip import hip; status, count = hip.hipGetDeviceCount(); sys.exit(bool(status) or not count)'
    if [[ -z ${HIP_PYTHON_BACKEND:-} ]] && ! "$python" -c "$count" 2>/dev/null; then
        step "There is no GPU here, so the first example runs on the CPU back end (HIP_PYTHON_BACKEND=cpu)"
        export HIP_PYTHON_BACKEND=cpu
    else
        step "Running the first example"
    fi
    "$python" examples/first_kernel.py
    printf '\nReady. To use it: source .venv/bin/activate\n'
}

run_checks() {
    step "ruff, cython-lint and mypy"
    ruff check .
    ruff format --check .
    local sources
    mapfile -t sources < <(git ls-files --cached --others --exclude-standard '*.pyx' '*.px[di]')
    cython-lint "${sources[@]}"
    mypy
}

# Runs pytest on the copy of the packages in build/$1, with the interpreter $2.
test_copy() {
    local folder=build/$1 interpreter=$2 argument arguments=()
    shift 2
    for argument; do
        [[ ! -e ${argument%%::*} || $argument == /* ]] || argument=$PWD/$argument
        arguments+=("$argument")
    done
    # A child process imports from its current folder first, so that must hold the copy.
    cd "$folder"
    "$interpreter" -m pytest -o pythonpath="$folder . aliases" -n auto "${arguments[@]}"
}

run_sanitized() {
    step "The call path, the CUDA layer and the CPU back end's runtime under AddressSanitizer and UBSan"
    "$python" -m codegen sanitize
    (($#)) || set -- tests/runtime tests/behaviour/runtime tests/behaviour/kernels/test_threads.py \
        tests/cuda/running/test_{programs,refusals}.py tests/threads/test_interruptions.py
    local preload
    preload="$(${CC:-cc} -print-file-name=libasan.so) $(${CXX:-c++} -print-file-name=libstdc++.so)"
    # Python itself leaves memory at exit, so leaks have a test of their own.
    LD_PRELOAD=$preload PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=16:allocator_may_return_null=1 \
        test_copy sanitized "$python" --capture=sys -m "not unsanitized" "$@"
}

run_free_threaded() {
    step "Threads and the call path on Python 3.14t, with no GIL"
    local base environment=$PWD/.venv/free-threaded
    base=$("$python" -m tools.conda 'python-freethreading=3.14')
    "$base/bin/python" -m venv --without-pip "$environment"
    once free-threaded "Installing the Python packages for: free-threaded" \
        "$python" -m pip --python "$environment" install --quiet --group free-threaded
    "$python" -m codegen free-threaded "$environment/bin/python"
    if ((!$#)); then
        # Threads race best, and wait for each other's locks far less, with the cores to themselves.
        (test_copy free-threaded "$environment/bin/python" -n 0 tests/threads)
        set -- tests/runtime tests/behaviour/{runtime,libraries} tests/dnn/test_{cudnn_frontend,execution}.py \
            tests/cuda/running/test_{lifetimes,programs,refusals}.py
    fi
    test_copy free-threaded "$environment/bin/python" "$@"
}

has_environment || make_environment
command -v "${CC:-cc}" >/dev/null || [[ -n ${CC:-} ]] || fail "there is no C compiler, cc (on Debian: apt install g++)"
install_group build
step "Building"
"$python" -m codegen build "${options[@]}"
# Cached bytecode halves the start-up time, and Python does not write it if PYTHONDONTWRITEBYTECODE is set.
"$python" -m compileall -q hip/*.py hip/_loader hip/_runtime
once project "Installing into .venv" install_project

case $command in
    example) run_example ;;
    test)
        install_group test
        # py-rattler has no wheel for a free-threaded Python.
        [[ $("$python" -VV) == *free-threading* ]] || install_group conda
        if [[ $variant == --sanitize ]]; then
            run_sanitized "$@"
        elif [[ $variant == --free-threaded ]]; then
            run_free_threaded "$@"
        else
            (($#)) || run_checks
            step "pytest"
            pytest -n auto --dist loadfile "$@"
        fi
        ;;
    docs)
        install_group docs
        step "Building the manual"
        sphinx-build --fail-on-warning --quiet docs build/docs
        echo "The manual starts at build/docs/index.html"
        ;;
    bench) "$python" -m benchmarks "$@" ;;
esac
