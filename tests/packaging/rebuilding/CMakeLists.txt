cmake_minimum_required(VERSION 3.25)
project(rebuilding LANGUAGES C)
find_package(kernelc 0.1 REQUIRED)

add_executable(program main.c)
target_link_libraries(program m)
kernelc_add_model(program scaled.dsl PRECISION f32)
