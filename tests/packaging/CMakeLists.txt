foreach(way install cpack fetch_content)
  add_test(NAME packaging.${way}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/use_tindra.sh ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set(environment CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND} CXX=${CMAKE_CXX_COMPILER}
                  CMAKE_GENERATOR=${CMAKE_GENERATOR} CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER})
  # These are the longest tests, and COST starts them first.
  set_tests_properties(packaging.${way} PROPERTIES
    LABELS packaging ENVIRONMENT "${environment}" TIMEOUT 1800 COST 100)
endforeach()

# Both write install_manifest.txt in the build folder.
set_tests_properties(packaging.install packaging.cpack PROPERTIES RESOURCE_LOCK install_manifest)

# Puts the consumer into compile_commands.json, for clang-tidy and editors.
add_library(packaging-consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(packaging-consumer PRIVATE tindra::tindra)
tindra_set_warnings(packaging-consumer)
