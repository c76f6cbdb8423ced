# shellcheck shell=bash disable=SC2034
# What the scripts share. Everything here prints to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# GCC 16 and CMake 4.4 are prerequisites. The distribution's g++ is the host compiler for nvcc.
build_packages=(g++ ninja-build pkg-config libsdl2-dev libimgui-dev libstb-dev libepoxy-dev ocl-icd-opencl-dev
  opencl-clhpp-headers libhwy-dev libtbb-dev libcli11-dev libfmt-dev nlohmann-json3-dev libcereal-dev libdeflate-dev
  libexif-dev libjpeg-dev libpng-dev libfast-float-dev libtomlplusplus-dev fonts-inter fonts-jetbrains-mono zlib1g-dev
  libfontconfig-dev)
# OpenCL and GL on the CPU, two of the yardsticks, and the video encoder.
run_packages=(pocl-opencl-icd libgl1 libegl1 libegl-mesa0 libgl1-mesa-dri libgles2 libopengl0 libopenblas0-pthread libclblast1
  ffmpeg)
# The simulator behind kernel traces and the data race check, and the headers for its plugin.
tracer_packages=(oclgrind liboclgrind-dev llvm-14-dev)
packaging_packages=(dpkg-dev file patchelf)
test_packages=(libgtest-dev libgmock-dev python3-pytest python3-numpy python3-scipy python3-pil xvfb xdotool time
  glslang-tools x11-xkb-utils weston fonts-wqy-microhei "${packaging_packages[@]}")

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. It needs its equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  # Scripts that run side by side take turns, since apt fails rather than waits for its lock.
  "${as_root[@]}" flock /var/lib/apt apt-get update -qq >&2
  "${as_root[@]}" flock /var/lib/apt env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >&2
}

# Makes Clang use GCC's libstdc++; the distribution's own may lack the C++23 library.
get_clang_flags() { echo "--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"; }

# Installs packages from conda-forge in the directory $1, unless it exists. The other arguments go to micromamba.
install_conda_packages() {
  local prefix=$1
  shift
  [[ ! -d $prefix ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "micromamba was not found: it is needed to fetch from conda-forge: $*" >&2
    return 1
  fi
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2
}

# Prints the path of a GCC for aarch64 that is new enough: the distribution's, or else conda-forge's.
find_aarch64_compiler() {
  local version
  version=$(aarch64-linux-gnu-g++ -dumpversion 2>/dev/null) || version=0
  if ((${version%%.*} >= 13)); then
    command -v aarch64-linux-gnu-g++
  else
    install_conda_packages "$root/build/gcc-aarch64" gxx_impl_linux-aarch64 || return
    echo "$root/build/gcc-aarch64/bin/aarch64-conda-linux-gnu-g++"
  fi
}

# Arguments go to CMake.
build() {
  install_packages "${build_packages[@]}" "${run_packages[@]}"
  install_packages "${tracer_packages[@]}" || echo "Building without kernel traces and the data race check." >&2
  # The variable, unlike -G, gives way to a folder that was first set up with another generator.
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$root/build" --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
    -DGPUWORTH_CUDA_ALL_ARCHITECTURES=OFF "$@" >&2
  cmake --build "$root/build" --parallel "$jobs" >&2
}
