cmake_minimum_required(VERSION 3.25)
project(fetched LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(kernelc GIT_REPOSITORY ${url} GIT_TAG ${commit} OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(kernelc)

add_subdirectory(${kernelc_SOURCE_DIR}/examples/embed_cpp example)
