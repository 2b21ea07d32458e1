cmake_minimum_required(VERSION 3.25)
project(embed_c LANGUAGES C)

find_package(kernelc REQUIRED)

add_executable(jit jit.c)
target_link_libraries(jit PRIVATE kernelc::kernelc m)

add_executable(study study.c)
target_link_libraries(study PRIVATE kernelc::kernelc)

add_executable(ahead_of_time ahead_of_time.c)
target_link_libraries(ahead_of_time PRIVATE m)
kernelc_add_model(ahead_of_time kepler.dsl)
