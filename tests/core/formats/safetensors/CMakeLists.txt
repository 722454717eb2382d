loupe_test(safetensors)
