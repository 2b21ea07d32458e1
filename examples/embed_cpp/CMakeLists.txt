cmake_minimum_required(VERSION 3.25)
project(embed_cpp LANGUAGES CXX)

find_package(kernelc REQUIRED)

add_executable(jit jit.cpp)
target_link_libraries(jit PRIVATE kernelc::kernelc)

add_executable(study study.cpp)
target_link_libraries(study PRIVATE kernelc::kernelc)

add_executable(ahead_of_time ahead_of_time.cpp)
kernelc_add_model(ahead_of_time kepler.dsl)
