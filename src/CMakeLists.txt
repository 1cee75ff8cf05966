file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(cli|ui)/")
add_library(tindra ${sources})
add_library(tindra::tindra ALIAS tindra)

set_target_properties(tindra PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(tindra PUBLIC cxx_std_20)
target_include_directories(tindra
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tindra
  PUBLIC Boost::headers fmt::fmt Threads::Threads
  PRIVATE Boost::context hwy::hwy ICU::uc spdlog::spdlog
          PkgConfig::tindra_isal PkgConfig::tindra_lz4 PkgConfig::tindra_xxhash PkgConfig::tindra_zstd)
tindra_set_warnings(tindra)

if(TINDRA_BUILD_UI)
  # A parent project compiles it only if it links it.
  if(PROJECT_IS_TOP_LEVEL OR TINDRA_INSTALL)
    add_subdirectory(ui)
  else()
    add_subdirectory(ui EXCLUDE_FROM_ALL)
  endif()
endif()
if(TINDRA_BUILD_CLI)
  add_subdirectory(cli)
endif()
