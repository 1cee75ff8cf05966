find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# One test program per folder: those that mirror the library, Spark's reference cases, and failures.
foreach(layer base serial memory task io shuffle storage lineage scheduler rdd spark resilience)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${layer}-tests ${sources})
  target_include_directories(${layer}-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${layer}-tests PRIVATE tindra::tindra GTest::gmock GTest::gtest_main)
  target_compile_definitions(${layer}-tests PRIVATE TINDRA_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  # Tests instantiate hundreds of operators, which take several times as long to optimise as to run.
  target_compile_options(${layer}-tests PRIVATE -O0)
  tindra_set_warnings(${layer}-tests)
  gtest_discover_tests(${layer}-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endforeach()

# Sanitizers change nothing about what compiles.
if(NOT TINDRA_SANITIZER)
  add_subdirectory(compile_errors)
endif()

add_subdirectory(resilience/plugin)
