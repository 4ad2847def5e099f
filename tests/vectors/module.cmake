target_compile_definitions(paint_vectors_test PRIVATE PAINTWIRE_VECTORS="${CMAKE_CURRENT_LIST_DIR}")
