function(tindra_add_example name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tindra::tindra)
  tindra_set_warnings(${name})
endfunction()

tindra_add_example(sunday-count sunday_count.cpp dates.cpp)
target_link_libraries(sunday-count PRIVATE CLI11::CLI11)
tindra_add_example(word-count word_count.cpp)
