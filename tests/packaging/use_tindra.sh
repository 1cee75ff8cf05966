#!/usr/bin/env bash
# Builds and runs a user's project outside the checkout:
#   use_tindra.sh install|cpack|fetch_content SOURCE_DIR BUILD_DIR
set -euo pipefail
shopt -s inherit_errexit

way=$1 source_dir=$2 build_dir=$3
cmake=${CMAKE:-cmake} cpack=${CPACK:-cpack}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -R "$source_dir"/tests/packaging/{consumer,probe} .
# Lets ccache reuse objects although the folder is new each time.
export CCACHE_BASEDIR=$scratch
unset CMAKE_BUILD_TYPE CXXFLAGS

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# consume FOLDER CMAKE_ARGUMENT...
consume() {
  "$cmake" -S consumer -B "$@"
  "$cmake" --build "$1" --parallel "$(nproc)"
  "$1/consumer"
}

# consume_installed FOLDER PREFIX
consume_installed() {
  consume "$1" -DCMAKE_PREFIX_PATH="$scratch/$2" -DCMAKE_BUILD_TYPE=Release
  grep -qF "tindra_DIR:PATH=$scratch/$2/" "$1/CMakeCache.txt" || fail "another Tindra was found"
}

# probe FIND_PACKAGE_ARGUMENTS CMAKE_ARGUMENT...: prints what find_package says, and its outcome.
probe() {
  "$cmake" -S probe -B probe-build -DCMAKE_PREFIX_PATH="$scratch/prefix" -DARGUMENTS="$1" "${@:2}" 2>&1 |
    sed -n '/^-- before/,/^-- found/p' | tail -n +2
}

test_install() {
  "$cmake" --install "$build_dir" --prefix "$scratch/prefix"
  if grep -rF -e "$source_dir/" -e "$build_dir/" --include='*.cmake' prefix; then
    fail "the installed package points into the checkout"
  fi

  local compiler
  for compiler in g++ clang++-19; do
    if command -v "$compiler"; then CXX=$compiler consume_installed "with-$compiler" prefix; fi
  done

  prefix/bin/tindra submit --conf spark.ui.enabled=false with-g++/consumer

  if [[ -e prefix/share/tindra/ui ]]; then
    [[ $(probe 'QUIET;COMPONENTS;ui') == '-- found: 1' ]] || fail "the component ui was not found"
  fi
  local without_hwy=-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON
  [[ $(probe QUIET) == '-- found: 1' ]] || fail "QUIET was not quiet"
  [[ $(probe '99;QUIET') == '-- found: 0' ]] || fail "a wrong version was accepted"
  [[ $(probe 'QUIET;COMPONENTS;unknown') == '-- found: 0' ]] || fail "an unknown component was accepted"
  [[ $(probe QUIET $without_hwy) == '-- found: 0' ]] || fail "a missing library was not a quiet miss"
  [[ $(probe REQUIRED $without_hwy) == *'CMake Error'*libhwy-dev* ]] || fail "a missing library was not named"
}

test_cpack() {
  "$cpack" --config "$build_dir/CPackConfig.cmake" -B "$scratch/packages"

  mkdir tarball
  tar -xzf packages/*.tar.gz -C tarball --strip-components=1
  consume_installed with-tarball tarball

  if command -v dpkg-deb; then
    [[ $(dpkg-deb --field packages/*.deb Depends) == *libboost-context*libfmt-dev* ]] || fail "wrong Depends"
    dpkg-deb --extract packages/*.deb deb
    consume_installed with-deb deb/usr
  fi
}

test_fetch_content() {
  # A repository of its own holds the files as they are now, committed or not.
  mkdir tindra
  cp -R "$source_dir"/{CMakeLists.txt,LICENSE,bench,cmake,examples,include,src,tests} tindra
  unset "${!GIT_@}"
  export GIT_CONFIG_GLOBAL=/dev/null
  git -C tindra init --quiet --initial-branch=main
  git -C tindra add --all
  git -C tindra -c user.name=test -c user.email= commit --quiet --message=Snapshot

  consume fetched -DTINDRA_URL="file://$scratch/tindra" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  local commands
  commands=$(grep '"command"' fetched/compile_commands.json)
  if grep -v -e /tindra-src/src/ -e /consumer/main.cpp <<<"$commands"; then fail "more than the library was built"; fi
  if grep /tindra-src/src/ <<<"$commands" | grep -v -e ' -O3 '; then fail "the library is not optimised"; fi
  if grep /consumer/main.cpp <<<"$commands" | grep -E ' -(O|DNDEBUG|Wsign-conversion)'; then
    fail "Tindra's flags reached the parent"
  fi
  grep -qx 'CMAKE_BUILD_TYPE:STRING=' fetched/CMakeCache.txt || fail "the parent's build type was changed"
  [[ ! -e fetched/CPackConfig.cmake ]] || fail "the parent was given Tindra's CPack settings"
  "$cmake" --install fetched --prefix "$scratch/prefix"
  [[ ! -e prefix ]] || fail "installing the parent installs Tindra"

  consume fetched -DBUILD_SHARED_LIBS=ON
  [[ $(ldd fetched/consumer) == *libtindra.so* ]] || fail "BUILD_SHARED_LIBS was ignored"
}

case $way in
  install) test_install ;;
  cpack) test_cpack ;;
  fetch_content) test_fetch_content ;;
  *) fail "unknown way '$way'" ;;
esac
