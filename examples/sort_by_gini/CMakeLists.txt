cmake_minimum_required(VERSION 3.22)
project(sort_by_gini LANGUAGES CXX)

set(VQMORPH_URL "" CACHE STRING "A git URL to build vqmorph from, instead of finding it installed")
if(VQMORPH_URL)
  include(FetchContent)
  FetchContent_Declare(vqmorph GIT_REPOSITORY ${VQMORPH_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(vqmorph)
else()
  find_package(vqmorph 0.1 REQUIRED)
endif()

add_executable(sort_by_gini main.cpp)
target_link_libraries(sort_by_gini PRIVATE vqmorph::io vqmorph::measure)
