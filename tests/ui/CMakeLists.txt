add_executable(ui-tests ui_test.cpp)
target_include_directories(ui-tests PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ui-tests PRIVATE tindra::ui nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
target_compile_definitions(ui-tests PRIVATE TINDRA_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_compile_options(ui-tests PRIVATE -O0)
tindra_set_warnings(ui-tests)
gtest_discover_tests(ui-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

if(TINDRA_SANITIZER OR NOT TINDRA_BUILD_CLI)
  return()
endif()

add_executable(ui-demo demo.cpp)
target_link_libraries(ui-demo PRIVATE tindra::ui)
target_compile_options(ui-demo PRIVATE -O0)
tindra_set_warnings(ui-demo)

add_test(NAME ui.pages COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/pages.py
                               $<TARGET_FILE:tindra-cli> $<TARGET_FILE:ui-demo>)
set_tests_properties(ui.pages PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
