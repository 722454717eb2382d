loupe_test(raw)
loupe_test(text_table)
loupe_test(vertex)
