cmake_minimum_required(VERSION 3.22)
project(classify_array LANGUAGES CXX)

find_package(vqmorph 0.1 REQUIRED)

add_executable(classify_array main.cpp)
target_link_libraries(classify_array PRIVATE vqmorph::pipeline)
