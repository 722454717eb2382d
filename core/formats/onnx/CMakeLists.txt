target_sources(loupe_core PRIVATE
    facts.cpp
    model.cpp
    onnx.cpp
    python.cpp
    recognise.cpp
    splice.cpp
    tensor_proto.cpp
    value_list.cpp
    value_list_edit.cpp
    wire.cpp
)
