foreach(case sunday_count sunday_count_errors sunday_count_options word_count pagerank k_means sessions)
  add_test(NAME examples.${case}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run_examples.sh ${case} $<TARGET_FILE_DIR:sunday-count>)
  set_tests_properties(examples.${case} PROPERTIES TIMEOUT 300)
endforeach()
