<?xml version="1.0" encoding="UTF-8"?>
<!-- An extension that other programs use too (.pth, .ckpt, .bin, .mat) has no glob, so the content decides.
     shared-mime-info itself knows HDF5 and netCDF. A priority of 70 comes before that of zip. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-npy">
    <comment>NumPy array</comment>
    <generic-icon name="org.tensorloupe.Tensorloupe"/>
    <glob pattern="*.npy"/>
    <magic priority="70">
      <match type="string" offset="0" value="\x93NUMPY"/>
    </magic>
  </mime-type>

  <mime-type type="application/x-npz">
    <comment>NumPy archive</comment>
    <sub-class-of type="application/zip"/>
    <generic-icon name="org.tensorloupe.Tensorloupe"/>
    <glob pattern="*.npz"/>
    <magic priority="70">
      <match type="string" offset="0" value="PK\003\004">
        <!-- The first member's name, then NumPy's zip64 field or the array itself. -->
        <match type="string" offset="30:230" value=".npy\001\000\020\000"/>
        <match type="string" offset="30:230" value=".npy\x93NUMPY"/>
      </match>
    </magic>
  </mime-type>

  <mime-type type="application/x-safetensors">
    <comment>safetensors file</comment>
    <generic-icon name="org.tensorloupe.Tensorloupe"/>
    <glob pattern="*.safetensors"/>
    <magic priority="70">
      <!-- The high half of the header's length, and the header's first key. -->
      <match type="string" offset="4" value="\000\000\000\000{">
        <match type="string" offset="9:16" value="&quot;__metadata__&quot;"/>
        <match type="string" offset="9:240" value="&quot;dtype&quot;"/>
      </match>
    </magic>
  </mime-type>

  <mime-type type="application/x-safetensors-index+json">
    <comment>Sharded safetensors model</comment>
    <sub-class-of type="application/json"/>
    <generic-icon name="org.tensorloupe.Tensorloupe"/>
    <glob pattern="*.safetensors.index.json"/>
  </mime-type>

  <mime-type type="application/x-pytorch">
    <comment>PyTorch checkpoint</comment>
    <generic-icon name="org.tensorloupe.Tensorloupe"/>
    <glob pattern="*.pt"/>
    <magic priority="70">
      <match type="string" offset="0" value="PK\003\004">
        <!-- PyTorch aligns each member with an extra field named FB. -->
        <match type="string" offset="30:230" value="/data.pklFB"/>
        <match type="string" offset="30:230" value="/data/0FB"/>
        <match type="string" offset="30:230" value="/versionFB"/>
        <match type="string" offset="30:230" value="/.data/"/>
      </match>
      <!-- The legacy format starts with a pickled magic number. -->
      <match type="string" offset="2:11" value="\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"/>
    </magic>
  </mime-type>

  <mime-type type="application/x-gguf">
    <comment>GGUF model</comment>
    <generic-icon name="org.tensorloupe.Tensorloupe"/>
    <glob pattern="*.gguf"/>
    <magic priority="70">
      <!-- The version follows, in either byte order. -->
      <match type="string" offset="0" value="GGUF\000\000\000\000" mask="0xfffffffff0fffff0"/>
    </magic>
  </mime-type>

  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <generic-icon name="org.tensorloupe.Tensorloupe"/>
    <glob pattern="*.onnx"/>
    <magic priority="40">
      <!-- Protobuf has no signature. This is a small ir_version, then the name of a common producer. -->
      <match type="string" offset="0" value="\010\000\022" mask="0xffe0ff">
        <match type="string" offset="4" value="pytorch"/>
        <match type="string" offset="4:12" value="onnx"/>
      </match>
    </magic>
  </mime-type>

  <mime-type type="application/x-zarr+zip">
    <comment>Zipped Zarr store</comment>
    <sub-class-of type="application/zip"/>
    <generic-icon name="org.tensorloupe.Tensorloupe"/>
    <glob pattern="*.zarr.zip"/>
    <magic priority="70">
      <match type="string" offset="0" value="PK\003\004">
        <match type="string" offset="30" value=".zarray"/>
        <match type="string" offset="30" value=".zattrs"/>
        <match type="string" offset="30" value=".zgroup"/>
        <match type="string" offset="30" value="zarr.json"/>
      </match>
    </magic>
  </mime-type>

  <!-- A folder has no type of its own, but these files open the store that they lie in. -->
  <mime-type type="application/x-zarr-metadata+json">
    <comment>Zarr store</comment>
    <sub-class-of type="application/json"/>
    <generic-icon name="org.tensorloupe.Tensorloupe"/>
    <glob pattern="zarr.json"/>
    <glob pattern=".zarray"/>
    <glob pattern=".zgroup"/>
  </mime-type>

  <mime-type type="application/x-matlab-hdf5">
    <comment>MATLAB 7.3 data</comment>
    <generic-icon name="org.tensorloupe.Tensorloupe"/>
    <magic priority="70">
      <match type="string" offset="0" value="MATLAB 7.3 MAT-file"/>
    </magic>
  </mime-type>
</mime-info>
