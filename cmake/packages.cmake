# `cpack --config build/CPackConfig.cmake` makes a tarball, and a Debian package where dpkg is installed.
set(CPACK_GENERATOR TGZ)
find_program(TINDRA_DPKG dpkg)
mark_as_advanced(TINDRA_DPKG)
if(TINDRA_DPKG)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_FILE_NAME tindra-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Tindra project")
set(CPACK_PACKAGE_DESCRIPTION "Headers, library, CMake package and the tindra program, to build and run programs with Tindra.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_NAME libtindra-dev)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
list(JOIN tindra_debian_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
if(BUILD_SHARED_LIBS)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
endif()

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build[^/]*|[.]git|[.][a-z_]*cache)(/|$)" /__pycache__)
set(CPACK_VERBATIM_VARIABLES ON)

include(CPack)
