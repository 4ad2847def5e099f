# libev has no pkg-config file.
find_library(LIBEV ev REQUIRED)
target_link_libraries(server PUBLIC ${LIBEV} ${CMAKE_DL_LIBS})
