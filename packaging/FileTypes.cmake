# The kinds of file that the Windows installer and the macOS bundle register.
#
# loupe_file_types(command) calls `command(id role description extensions)` for each. Users' choices of a default
# program refer to the ids, so those never change. The roles:
#   claim   Tensorloupe opens it on a double click, unless another program does already.
#   offer   The extension mostly means something else, so Tensorloupe is only under "Open with".
#   folder  A folder with this extension.
macro(loupe_file_types command)
    cmake_language(CALL ${command} safetensors claim "safetensors file" "safetensors")
    cmake_language(CALL ${command} npy claim "NumPy array" "npy")
    cmake_language(CALL ${command} npz claim "NumPy archive" "npz")
    cmake_language(CALL ${command} hdf5 claim "HDF5 file" "h5;hdf5;he5")
    cmake_language(CALL ${command} nexus claim "NeXus file" "nxs")
    cmake_language(CALL ${command} pytorch claim "PyTorch checkpoint" "pt;pth;ptl;ckpt")
    cmake_language(CALL ${command} gguf claim "GGUF model" "gguf")
    cmake_language(CALL ${command} onnx claim "ONNX model" "onnx")
    cmake_language(CALL ${command} zarr folder "Zarr store" "zarr")
    # Tensorloupe reads these only in the versions that are HDF5 inside.
    cmake_language(CALL ${command} hdf offer "HDF file" "hdf")
    cmake_language(CALL ${command} netcdf offer "netCDF file" "nc")
    cmake_language(CALL ${command} matlab offer "MATLAB file" "mat")
    cmake_language(CALL ${command} pickle offer "Python pickle" "pkl;pickle;joblib")
    cmake_language(CALL ${command} message offer "Tensor message or model index" "pb;json")
    cmake_language(CALL ${command} table offer "Text table" "csv;tsv")
    cmake_language(CALL ${command} binary offer "Binary data" "bin;raw")
endmacro()
