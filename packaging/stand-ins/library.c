const char* greeting(void) {
    return "stand-in";
}
