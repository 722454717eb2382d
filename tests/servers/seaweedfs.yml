# The S3 server of test_s3.py.
name: tensorloupe-seaweedfs
channels:
  - conda-forge
  - nodefaults
dependencies:
  - seaweedfs
