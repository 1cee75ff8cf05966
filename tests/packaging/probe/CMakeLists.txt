# Calls find_package(tindra ${ARGUMENTS}) and reports the outcome.
cmake_minimum_required(VERSION 3.22)
project(probe LANGUAGES CXX)

message(STATUS "before")
find_package(tindra ${ARGUMENTS})
message(STATUS "found: ${tindra_FOUND}")
