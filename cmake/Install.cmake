# `cmake --install`: the programs, the two libraries with their public headers, and the package that finds them.
# The components are `cli`, `window` (which needs `cli`) and `library`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
# The default has the project's capital letter.
if("$CACHE{CMAKE_INSTALL_DOCDIR}" STREQUAL "")
    set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/tensorloupe)
endif()

# Whatever is listed here must keep working in every later version.
set(public_headers
    core/library/apply_view.h
    core/library/eigen.h
    core/library/facts.h
    core/library/tensor_file.h
    core/library/tensorloupe.h
    core/message/tensor_message.h
    core/source/memory_source.h
    core/tensor/device.h
    core/tensor/dtype.h
    core/tensor/element.h
    core/tensor/error.h
    core/tensor/fields.h
    core/tensor/layout.h
    core/tensor/print.h
    core/tensor/region.h
    core/tensor/scalar.h
    core/tensor/shape.h
    core/tensor/small_float.h
    core/tensor/small_int.h
    core/tensor/source.h
    core/tensor/tensor.h
    core/tensor/tensor_view.h
    gpu/cuda_dtype.h
    gpu/devices.h
)
list(TRANSFORM public_headers PREPEND ${PROJECT_SOURCE_DIR}/)
set(flat_folder ${PROJECT_BINARY_DIR}/include/tensorloupe)
list(TRANSFORM public_headers REPLACE "^.*/([^/]+)$" "${flat_folder}/\\1" OUTPUT_VARIABLE flat_headers)
add_custom_command(
    OUTPUT ${flat_headers}
    COMMAND ${CMAKE_COMMAND} "-DHEADERS=${public_headers}" -DFOLDER=${flat_folder} -P ${CMAKE_CURRENT_LIST_DIR}/FlattenHeaders.cmake
    DEPENDS ${public_headers} ${CMAKE_CURRENT_LIST_DIR}/FlattenHeaders.cmake
    COMMENT "Gathering the public headers"
    VERBATIM
)
add_custom_target(public_headers DEPENDS ${flat_headers})
# So that building only the programs leaves everything that is installed.
add_dependencies(tensorloupe public_headers)
install(FILES ${flat_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tensorloupe COMPONENT library)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tensorloupe)
foreach(part core gpu)
    set_target_properties(loupe_${part} PROPERTIES EXPORT_NAME ${part} OUTPUT_NAME tensorloupe_${part})
    target_compile_features(loupe_${part} INTERFACE cxx_std_20)
    install(TARGETS loupe_${part} EXPORT ${part} ARCHIVE COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT ${part} FILE Targets_${part}.cmake NAMESPACE Tensorloupe:: DESTINATION ${package_folder} COMPONENT library)
endforeach()

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/TensorloupeConfig.cmake.in TensorloupeConfig.cmake
    INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(TensorloupeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/TensorloupeConfig.cmake ${PROJECT_BINARY_DIR}/TensorloupeConfigVersion.cmake
    ${CMAKE_CURRENT_LIST_DIR}/TensorloupeCodecs.cmake DESTINATION ${package_folder} COMPONENT library)

# They find each other side by side. The component `programs` is those of `cli` and `window`, without their other files.
function(loupe_install_programs component)
    install(TARGETS ${ARGN} RUNTIME COMPONENT ${component})
    install(TARGETS ${ARGN} RUNTIME COMPONENT programs EXCLUDE_FROM_ALL)
endfunction()
loupe_install_programs(cli tensorloupe tensorloupe-hdf5)
add_dependencies(tensorloupe tensorloupe-hdf5)
if(LOUPE_WINDOW)
    add_dependencies(tensorloupe-window tensorloupe-hdf5)
    loupe_install_programs(window tensorloupe-window)
    if(UNIX AND NOT APPLE)
        include(packaging/linux/Desktop.cmake)
    endif()
endif()

include(cmake/Manuals.cmake)
include(cmake/Notices.cmake)
