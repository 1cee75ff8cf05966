add_executable(tindra-bench workloads.cpp ../examples/dates.cpp)
target_link_libraries(tindra-bench PRIVATE tindra::tindra)
tindra_set_warnings(tindra-bench)
