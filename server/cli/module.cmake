add_executable(paintwire ${CMAKE_CURRENT_LIST_DIR}/main.c)
target_link_libraries(paintwire PRIVATE server)
