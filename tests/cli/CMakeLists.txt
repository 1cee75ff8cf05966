add_executable(submit-probe probe.cpp)
target_link_libraries(submit-probe PRIVATE tindra::tindra)
target_compile_options(submit-probe PRIVATE -O0)
tindra_set_warnings(submit-probe)

foreach(case precedence flags defaults arguments exit_codes signals errors)
  add_test(NAME submit.${case} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/submit.sh ${case}
                                       $<TARGET_FILE:tindra-cli> $<TARGET_FILE:submit-probe>)
  set_tests_properties(submit.${case} PROPERTIES TIMEOUT 300)
endforeach()
