paintwire_use(codec libprotobuf-c libzstd)

find_program(PROTOC_C protoc-c REQUIRED)
file(GLOB schemas CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.proto)
set(generated ${PROJECT_BINARY_DIR}/generated/codec/protocol)
set(outputs "")
foreach(schema IN LISTS schemas)
    get_filename_component(stem ${schema} NAME_WE)
    list(APPEND outputs ${generated}/${stem}.pb-c.c ${generated}/${stem}.pb-c.h)
endforeach()

file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${outputs}
    COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_LIST_DIR} --c_out=${generated} ${schemas}
    DEPENDS ${schemas}
    COMMENT "Generating the protocol's C code")
target_sources(codec PRIVATE ${outputs})
# The generated files include each other by bare name.
target_include_directories(codec PUBLIC ${generated})
