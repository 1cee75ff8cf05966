# Compiles the ```cpp blocks of README.md and docs/*.md, in the current folder. Errors name the page and line.
#
# A block with `int main` is a program, and is compiled alone. All others share one file. There, a block that
# starts with `#include` stands at file scope, and any other is the body of a function with a Context `sc`.
cmake_minimum_required(VERSION 3.22)

set(opening "\n```cpp\n")
string(LENGTH "${opening}" opening_length)

# Removes `length` characters from the front of `rest`, and counts their lines.
macro(advance length)
  string(SUBSTRING "${rest}" 0 ${length} passed)
  string(SUBSTRING "${rest}" ${length} -1 rest)
  string(REGEX REPLACE "[^\n]" "" newlines "${passed}")
  string(LENGTH "${newlines}" newline_count)
  math(EXPR line "${line} + ${newline_count}")
endmacro()

set(snippets "#include <algorithm>\n#include <atomic>\n#include <numeric>\n#include <tindra/tindra.hpp>\n")
set(sources snippets.cpp)
set(count 0)
file(GLOB pages "${SOURCE_DIR}/README.md" "${SOURCE_DIR}/docs/*.md")
foreach(page IN LISTS pages)
  file(READ "${page}" rest)
  set(line 1)
  string(FIND "${rest}" "${opening}" start)
  while(start GREATER_EQUAL 0)
    math(EXPR count "${count} + 1")
    math(EXPR start "${start} + ${opening_length}")
    advance(${start})
    string(FIND "${rest}" "\n```" end)
    string(SUBSTRING "${rest}" 0 ${end} code)
    set(located "#line ${line} \"${page}\"\n${code}\n")
    if(code MATCHES "\nint main\\(")
      file(WRITE program_${count}.cpp "${located}")
      list(APPEND sources program_${count}.cpp)
    elseif(code MATCHES "^#include")
      string(APPEND snippets "${located}")
    else()
      string(APPEND snippets "void snippet${count}(tindra::Context& sc) {{\n${located}}}\n")
    endif()
    string(FIND "${rest}" "${opening}" start)
  endwhile()
endforeach()
if(count EQUAL 0)
  message(FATAL_ERROR "There is no C++ code in the pages under ${SOURCE_DIR}")
endif()
file(WRITE snippets.cpp "${snippets}")

list(FILTER INCLUDES EXCLUDE REGEX "^$")
list(TRANSFORM INCLUDES PREPEND -I)
# A snippet may name a result only to show its type.
execute_process(COMMAND "${COMPILER}" -std=c++20 -fsyntax-only -Wall -Wno-unused-variable
                        -Wno-unused-but-set-variable -Werror ${INCLUDES} ${sources}
                COMMAND_ERROR_IS_FATAL ANY)
message(STATUS "${count} blocks compile")
