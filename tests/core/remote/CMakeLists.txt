if(UNIX)
    loupe_test(remote_files THREADED THREADED_FUNCTIONS any_view_reads_as_the_local_file_does LIBRARIES loupe_web_server loupe_hdf5_samples)
    loupe_test(remote_trouble LIBRARIES loupe_web_server)
endif()
