# A user's project. It fetches Tindra if TINDRA_URL is set, and else looks for an installed one.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(TINDRA_URL)
  include(FetchContent)
  FetchContent_Declare(tindra GIT_REPOSITORY ${TINDRA_URL} GIT_TAG main)
  FetchContent_MakeAvailable(tindra)
else()
  find_package(tindra 0.1 REQUIRED)
  # Compilers hide the warnings of system headers, and we want to see Tindra's.
  set_target_properties(tindra::tindra PROPERTIES SYSTEM OFF)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE tindra::tindra)
if(tindra_ui_FOUND)
  target_link_libraries(consumer PRIVATE tindra::ui)
  target_compile_definitions(consumer PRIVATE WITH_UI)
endif()
target_compile_options(consumer PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
