foreach(name paint_vectors_test tile_vectors_test)
    target_compile_definitions(${name} PRIVATE PAINTWIRE_VECTORS="${CMAKE_CURRENT_LIST_DIR}")
endforeach()
