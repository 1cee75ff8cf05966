# Read by find_package(tindra). Defines tindra::tindra.
cmake_policy(VERSION 3.22)

include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
if(tindra_missing_message)
  set(tindra_FOUND FALSE)
  set(tindra_NOT_FOUND_MESSAGE "${tindra_missing_message}")
  return()
endif()

foreach(tindra_component IN LISTS tindra_FIND_COMPONENTS)
  if(tindra_FIND_REQUIRED_${tindra_component})
    set(tindra_FOUND FALSE)
    set(tindra_NOT_FOUND_MESSAGE "Tindra has no component '${tindra_component}'")
    return()
  endif()
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/tindra-targets.cmake")
