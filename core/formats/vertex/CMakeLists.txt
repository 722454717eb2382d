target_sources(loupe_core PRIVATE
    json_cursor.cpp
    json_index.cpp
    node.cpp
    protobuf_index.cpp
    tree.cpp
    values.cpp
    vertex.cpp
    writer.cpp
)
