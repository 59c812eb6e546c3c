/* Like libfabric, whose usnic provider keeps 1,736 bytes from its first query. */
#include <stdlib.h>

int fi_getinfo(void);
void *device_list;

static void usdf_get_devinfo(void)
{
    device_list = calloc(1, 1736);
}

int fi_getinfo(void)
{
    usdf_get_devinfo();
    return !device_list;
}
