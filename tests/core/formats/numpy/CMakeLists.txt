loupe_test(numpy)
