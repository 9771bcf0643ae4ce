cmake_minimum_required(VERSION 3.22)
project(Oscillator LANGUAGES CXX)

find_package(Appell REQUIRED)
add_executable(oscillator oscillator.cpp)
target_link_libraries(oscillator PRIVATE Appell::appell)
