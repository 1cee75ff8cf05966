# Warnings for the project's own targets. They do not reach programs that link Tindra.
function(tindra_set_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                         $<$<BOOL:${TINDRA_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Boost.Context tells a sanitizer about stack switches only in its ucontext implementation.
if(TINDRA_SANITIZER STREQUAL "address")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(BOOST_USE_UCONTEXT BOOST_USE_ASAN)
elseif(TINDRA_SANITIZER STREQUAL "thread")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
  add_compile_definitions(BOOST_USE_UCONTEXT BOOST_USE_TSAN)
elseif(NOT TINDRA_SANITIZER STREQUAL "")
  message(FATAL_ERROR "TINDRA_SANITIZER must be empty, 'address' or 'thread', not '${TINDRA_SANITIZER}'")
endif()

# A parent project that chose neither a build type nor a level would get a library many times slower.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  message(STATUS "No build type is set: Tindra is optimised anyway, but the code that calls it is not")
  add_compile_options(-O3)
endif()
