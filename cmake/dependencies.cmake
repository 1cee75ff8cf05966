# Finds every library that tindra::tindra needs, for the build and for the installed tindra-config.cmake.
#
# Sets tindra_debian_packages, and tindra_missing_message if something was not found. It never fails by
# itself, because find_package(tindra) may be optional. Keep the list of packages in ./dev in step.

set(tindra_debian_packages "")
set(tindra_missing "")
set(tindra_missing_message "")
set(tindra_quiet "")
if(tindra_FIND_QUIETLY)
  set(tindra_quiet QUIET)
endif()

macro(tindra_note_dependency name debian_package)
  list(APPEND tindra_debian_packages ${debian_package})
  if(NOT ${name}_FOUND)
    list(APPEND tindra_missing ${debian_package})
  endif()
endmacro()

macro(tindra_find_package debian_package name)
  find_package(${name} ${ARGN} ${tindra_quiet})
  tindra_note_dependency(${name} ${debian_package})
endmacro()

# For libraries that ship no CMake package. Defines PkgConfig::<name>.
macro(tindra_find_module debian_package name module)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${name} ${tindra_quiet} IMPORTED_TARGET ${module})
  endif()
  tindra_note_dependency(${name} ${debian_package})
endmacro()

# Debian names each Boost by its version, and the unversioned package may be too old.
find_package(Boost 1.81 CONFIG ${tindra_quiet} COMPONENTS context)
if(Boost_FOUND)
  tindra_note_dependency(Boost libboost-context${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev)
else()
  tindra_note_dependency(Boost "libboost-context1.81-dev (or later)")
endif()

tindra_find_package(libc6-dev Threads)
tindra_find_package(libfmt-dev fmt 9 CONFIG)
tindra_find_package(libhwy-dev hwy CONFIG)
tindra_find_package(libicu-dev ICU COMPONENTS uc)
# spdlog's package looks for Threads again, and does not pass QUIET on.
set(Threads_FIND_QUIETLY ${tindra_quiet})
tindra_find_package(libspdlog-dev spdlog 1.10 CONFIG)
unset(Threads_FIND_QUIETLY)
tindra_find_package(pkgconf PkgConfig)
tindra_find_module(libisal-dev tindra_isal libisal)
tindra_find_module(liblz4-dev tindra_lz4 liblz4)
tindra_find_module(libxxhash-dev tindra_xxhash libxxhash)
tindra_find_module(libzstd-dev tindra_zstd libzstd)

if(tindra_missing)
  list(JOIN tindra_missing ", " tindra_missing)
  set(tindra_missing_message "Tindra needs libraries that were not found. In Debian's names: ${tindra_missing}")
endif()
