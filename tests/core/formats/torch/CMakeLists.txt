loupe_test(torch)
