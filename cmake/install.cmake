# What `cmake --install` lays down for find_package(tindra).
include(CMakePackageConfigHelpers)

# Before 1.0, each minor version may break the interface.
set_target_properties(tindra PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/tindra-config-version.cmake
  COMPATIBILITY SameMinorVersion)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tindra)
install(TARGETS tindra EXPORT tindra-targets)
install(EXPORT tindra-targets NAMESPACE tindra:: DESTINATION ${config_dir})
install(FILES cmake/tindra-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/tindra-config-version.cmake
        DESTINATION ${config_dir})
install(DIRECTORY include/tindra TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tindra)

if(TINDRA_BUILD_UI)
  set_target_properties(tindra-ui PROPERTIES INSTALL_RPATH $ORIGIN
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  install(TARGETS tindra-ui EXPORT tindra-ui-targets)
  install(EXPORT tindra-ui-targets NAMESPACE tindra:: DESTINATION ${config_dir})
  install(FILES cmake/ui_dependencies.cmake DESTINATION ${config_dir})
  install(FILES src/ui/anchor.cpp DESTINATION ${CMAKE_INSTALL_DATADIR}/tindra/ui)
endif()

if(TINDRA_BUILD_CLI)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(tindra-cli PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})
  endif()
  install(TARGETS tindra-cli)
endif()
