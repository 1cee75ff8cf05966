add_library(resilience-plugin MODULE plugin.cpp)
target_link_libraries(resilience-plugin PRIVATE tindra::tindra)
target_link_options(resilience-plugin PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(resilience-plugin PRIVATE -O0)
tindra_set_warnings(resilience-plugin)

add_dependencies(resilience-tests resilience-plugin)
target_compile_definitions(resilience-tests PRIVATE TINDRA_PLUGIN="$<TARGET_FILE:resilience-plugin>")
target_link_libraries(resilience-tests PRIVATE ${CMAKE_DL_LIBS})
