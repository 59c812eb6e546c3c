/* libfabric finds, opens and closes a provider, with no MPI in the process. A leak that shows
 * here too is libfabric's alone. */
#include "support/test.h"

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

struct parameters {
    const struct provider *provider;
};

static const struct provider {
    const char *name;
} providers[] = {{"tcp"},  {"sockets"}, {"shm"}, {"udp"}, {"verbs"}, {"efa"},
                 {"psm2"}, {"psm3"},    {"opx"}, {"cxi"}, {"usnic"}};

/* A reliable endpoint, as MPI libraries ask for. */
static int get_info(const struct rc_case *c, struct fi_info **info)
{
    struct fi_info *hints = fi_allocinfo();

    hints->ep_attr->type = FI_EP_RDM;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
    /* The transport's own choice must not hide the other providers. */
    unsetenv("FI_PROVIDER");
    hints->fabric_attr->prov_name = strdup(RC_PARAM(c, provider)->name);
    const int status = fi_getinfo(FI_VERSION(1, 5), NULL, NULL, 0, hints, info);
    fi_freeinfo(hints);
    return status;
}

static const char *needs_provider(const struct rc_case *c)
{
    struct fi_info *info = NULL;

    if (get_info(c, &info) != 0)
        return "libfabric does not offer this provider here";
    fi_freeinfo(info);
    return NULL;
}

static void open_and_close(struct fi_info *info)
{
    struct fid_fabric *fabric = NULL;
    struct fid_domain *domain = NULL;

    if (!RC_CHECK_EQUAL("fi_fabric", fi_fabric(info->fabric_attr, &fabric, NULL), 0))
        return;
    if (RC_CHECK_EQUAL("fi_domain", fi_domain(fabric, info, &domain, NULL), 0))
        RC_CHECK_EQUAL("fi_close", fi_close(&domain->fid), 0);
    RC_CHECK_EQUAL("fi_close", fi_close(&fabric->fid), 0);
}

static void provider_opens_and_closes(const struct rc_case *c)
{
    struct fi_info *info = NULL;

    if (!RC_CHECK_EQUAL("fi_getinfo", get_info(c, &info), 0))
        return;
    open_and_close(info);
    fi_freeinfo(info);
}

RC_LIFECYCLE_TEST(c_libfabric, {
                                   .run = provider_opens_and_closes,
                                   .traits = "carrier=none",
                                   .axes = {RC_PARAM_AXIS("provider", provider, providers)},
                                   .precondition = needs_provider,
                                   .quick = {""},
                               });
