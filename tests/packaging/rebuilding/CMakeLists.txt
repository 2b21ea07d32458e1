cmake_minimum_required(VERSION 3.25)
project(rebuilding LANGUAGES C)
find_package(kernelc 0.1 REQUIRED)

# Another module of the same name, in the same program.
add_library(part STATIC part.c)
kernelc_add_model(part scaled.dsl)

add_executable(program main.c)
target_link_libraries(program m part)
kernelc_add_model(program scaled.dsl PRECISION f32)
