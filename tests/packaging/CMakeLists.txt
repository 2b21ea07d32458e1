add_test(NAME packaging.moved_tree COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved-tree ${PROJECT_BINARY_DIR})
set_tests_properties(packaging.moved_tree PROPERTIES TIMEOUT 900 COST 20)
