file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(paintwire-demo ${sources})
target_link_libraries(paintwire-demo PRIVATE client)
