# Finds what a program that links tindra::ui needs, for the build and for the installed tindra-config.cmake.
# Sets tindra_httplib_FOUND.
if(PKG_CONFIG_FOUND)
  pkg_check_modules(tindra_httplib QUIET IMPORTED_TARGET cpp-httplib>=0.11)
endif()
