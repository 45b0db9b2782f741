# What the scripts of ci/ share: a cache folder, and ways to fill it that need no root.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ambi-rocm

say() { echo "${0##*/}: $*" >&2; }

# once FOLDER FUNCTION...: fills the folder unless that has been done. Safe to run in parallel,
# and after an interruption. Output goes to stderr, as stdout belongs to the caller's command.
once() {
  local folder=$1
  shift
  [[ -e $folder/.done ]] && return
  mkdir -p "$cache"
  (
    flock 9
    [[ -e $folder/.done ]] && exit
    say "making $folder"
    rm -rf "$folder"
    "$@"
    touch "$folder/.done"
  ) 9>"$folder.lock" >&2 </dev/null
}

# from_conda NAME PACKAGE...
from_conda() {
  command -v micromamba >/dev/null || { say "micromamba is needed to install $2, and is not on PATH"; exit 1; }
  micromamba create --quiet -y -p "$cache/$1" --root-prefix "$cache/mamba" --override-channels -c conda-forge "${@:2}"
}

# from_debian NAME PACKAGE...: unpacks them, and what this system lacks for them. Those in $headers
# come without what they depend on, which is a compiler. With $suite, all come from that release.
from_debian() {
  local folder=$cache/$1 work=$cache/$1/apt package
  local apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work"
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$work/lists/partial" "$work/archives/partial"
  if [[ ${suite:-} ]]; then # from the mirror that this system uses
    # shellcheck disable=SC2016
    echo "deb $(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Component: main' | grep -m1 '/debian/$') $suite main" >"$work/sources.list"
    apt+=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null)
  fi
  "${apt[@]}" update
  if (($# > 1)); then
    "${apt[@]}" install --yes --download-only --reinstall --no-install-recommends "${@:2}"
  fi
  # shellcheck disable=SC2086
  (cd "$work/archives" && "${apt[@]}" download $headers)
  for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$folder"
  done
  ln -s usr/lib/x86_64-linux-gnu "$folder/lib"
  ln -s usr/include "$folder/include"
  rm -rf "$work"
}

headers="libamdhip64-dev libamd-comgr-dev"
rocm_versions=(5.2.3 6.0.2 6.1.0 6.3.3)
cuda_versions=(12.1 13.0)

# install_rocm VERSION, into $cache/rocm-VERSION
install_rocm() {
  case $1 in
  5.*) once "$cache/rocm-$1" from_debian "rocm-$1" "libamdhip64-5=$1-*" ;;
  *) once "$cache/rocm-$1" from_conda "rocm-$1" "hip-runtime-amd=$1" ;;
  esac
}

# install_cuda VERSION, into $cache/cuda-VERSION
install_cuda() {
  once "$cache/cuda-$1" from_conda "cuda-$1" "cuda-version=$1" cuda-cudart cuda-cudart-dev \
    cuda-nvrtc cuda-nvrtc-dev cuda-driver-dev cuda-nvcc-dev_linux-64
}

# with_cuda_sdk gives cgo the header and the stub library that gorgonia.org/cu needs to build.
with_cuda_sdk() {
  local sdk=$cache/cuda-12.1/targets/x86_64-linux
  install_cuda 12.1
  export CGO_ENABLED=1 CGO_CFLAGS="-I$sdk/include -w" CGO_LDFLAGS="-L$sdk/lib/stubs"
}
