# Compiles one case of mistakes.cpp. The compiler stops at its first error, which must give `advice`.
function(tindra_expect_compile_error mistake advice)
  string(TOUPPER ${mistake} macro)
  add_test(NAME compile_errors.${mistake}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Wfatal-errors -D${macro}
                   "-I$<JOIN:$<TARGET_PROPERTY:tindra,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
                   ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp
           COMMAND_EXPAND_LISTS)
  set_tests_properties(compile_errors.${mistake} PROPERTIES
    PASS_REGULAR_EXPRESSION "error: [^\n]*${advice}" ENVIRONMENT LC_ALL=C TIMEOUT 300)
endfunction()

tindra_expect_compile_error(wrong_lambda "The function must take one element")
tindra_expect_compile_error(non_copyable_lambda "The function must be copyable")
tindra_expect_compile_error(view_member_in_collect "would dangle once you keep it")
tindra_expect_compile_error(pointer_in_cache "cannot store a pointer")
tindra_expect_compile_error(split_of_a_temporary "pieces of a temporary string would dangle")
tindra_expect_compile_error(opaque_key "specialise tindra::ValueTraits")
tindra_expect_compile_error(pair_operator_on_non_pairs "needs elements that are std::pair")
tindra_expect_compile_error(narrowing_zero "write a zero as 0L")
tindra_expect_compile_error(narrowing_zero_in_a_pair "write a zero as 0L")
tindra_expect_compile_error(views_into_a_parameter "takes its element by value")
tindra_expect_compile_error(no_order "has no order that Tindra can see")
