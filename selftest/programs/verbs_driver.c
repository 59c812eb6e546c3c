/* Like an RDMA driver, which registers itself as it is loaded and keeps 24 bytes. */
#include <stdlib.h>

void verbs_register_driver(void);
void *registered_driver;

void verbs_register_driver(void)
{
    registered_driver = malloc(24);
}

__attribute__((constructor)) static void register_at_load(void)
{
    verbs_register_driver();
}
