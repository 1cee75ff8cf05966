set(includes $<TARGET_PROPERTY:tindra,INTERFACE_INCLUDE_DIRECTORIES>
             $<TARGET_PROPERTY:GTest::gtest,INTERFACE_INCLUDE_DIRECTORIES>)
add_test(NAME docs.code_compiles
         COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                 "-DINCLUDES=${includes}" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_code.cmake)
set_tests_properties(docs.code_compiles PROPERTIES TIMEOUT 600 COST 50)
