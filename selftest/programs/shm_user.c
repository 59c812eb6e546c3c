/* Uses a file in /dev/shm as a rank would, and leaves it there.
 * usage: shm_user make|map FILE    "map" waits until somebody else has made it */
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { BYTES = 4096 };

static void nap(long milliseconds)
{
    nanosleep(&(const struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;

    const bool makes = strcmp(argv[1], "make") == 0;
    int descriptor;
    while ((descriptor = open(argv[2], makes ? O_RDWR | O_CREAT : O_RDWR, 0600)) < 0)
        nap(1);
    if (ftruncate(descriptor, BYTES) != 0 ||
        mmap(NULL, BYTES, PROT_READ, MAP_SHARED, descriptor, 0) == MAP_FAILED)
        return 1;
    close(descriptor);
    /* The maker is gone before any periodic look would see it; a user stays to be seen. */
    nap(makes ? 200 : 900);
    return 0;
}
