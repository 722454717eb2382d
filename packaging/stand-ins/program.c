// Writes a greeting from its shared library, and its arguments, to the file that STAND_IN_REPORT names. Then it runs
// for as long as the file that STAND_IN_WAIT names exists.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char* greeting(void);

int main(int argc, char** argv) {
    FILE* report = fopen(getenv("STAND_IN_REPORT"), "wb");
    if (report == NULL) return 1;
    fputs(greeting(), report);
    for (int i = 1; i < argc; ++i) fprintf(report, "|%s", argv[i]);
    fclose(report);

    const char* wait = getenv("STAND_IN_WAIT");
    while (wait != NULL && access(wait, F_OK) == 0) usleep(50000);
    return 0;
}
