file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources anchor.cpp)
add_library(tindra-ui ${sources})
add_library(tindra::ui ALIAS tindra-ui)

set_target_properties(tindra-ui PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME ui DEFINE_SYMBOL "")
target_sources(tindra-ui INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/anchor.cpp>
                                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_DATADIR}/tindra/ui/anchor.cpp>)
target_include_directories(tindra-ui PRIVATE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(tindra-ui PRIVATE TINDRA_VERSION="${PROJECT_VERSION}")
target_link_libraries(tindra-ui
  PUBLIC tindra::tindra
  PRIVATE PkgConfig::tindra_httplib $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:ICU::uc>)
tindra_set_warnings(tindra-ui)

# Embeds each page as a string literal. Written while configuring, so that the linter finds it without a build.
set(type.html "text/html; charset=utf-8")
set(type.css "text/css; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")
file(GLOB pages CONFIGURE_DEPENDS pages/*.html pages/*.css pages/*.js pages/*.svg)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(entries "")
foreach(page IN LISTS pages)
  cmake_path(GET page FILENAME name)
  cmake_path(GET page EXTENSION extension)
  file(READ ${page} content)
  string(APPEND entries "{\"${name}\", \"${type${extension}}\", R\"page(${content})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT pages.inc CONTENT "@entries@" @ONLY)
