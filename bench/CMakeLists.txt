function(tindra_add_benchmark name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tindra::tindra)
  tindra_set_warnings(${name})
endfunction()

tindra_add_benchmark(tindra-bench workloads.cpp ../examples/dates.cpp ../examples/support.cpp)
target_link_libraries(tindra-bench PRIVATE $<TARGET_NAME_IF_EXISTS:tindra::ui>)
tindra_add_benchmark(spill-bench spill.cpp)

# Optimising every operator three times over takes minutes, so this is built only on request.
file(GLOB sources CONFIGURE_DEPENDS operators/*.cpp)
tindra_add_benchmark(operator-bench EXCLUDE_FROM_ALL ${sources})
