loupe_test(zarr THREADED SOURCES stores.cpp)
loupe_test(zarr_save THREADED SOURCES stores.cpp)
