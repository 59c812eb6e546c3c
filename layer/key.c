#include "layer/key.h"

#include <ctype.h>
#include <string.h>

static const char *op_name(MPI_Op op)
{
    const struct {
        MPI_Op op;
        const char *name;
    } ops[] = {{MPI_SUM, "sum"},         {MPI_PROD, "prod"},     {MPI_MAX, "max"},
               {MPI_MIN, "min"},         {MPI_LAND, "land"},     {MPI_LOR, "lor"},
               {MPI_LXOR, "lxor"},       {MPI_BAND, "band"},     {MPI_BOR, "bor"},
               {MPI_BXOR, "bxor"},       {MPI_MAXLOC, "maxloc"}, {MPI_MINLOC, "minloc"},
               {MPI_REPLACE, "replace"}, {MPI_NO_OP, "no_op"}};

    for (size_t i = 0; i < RC_COUNT(ops); i++)
        if (ops[i].op == op)
            return ops[i].name;
    return "other";
}

/* "put" from "MPI_Put". It holds until the next call. */
static const char *call_name(const char *function)
{
    static char name[RC_CALL_NAME];

    stpcpy(name, function + strlen("MPI_"));
    name[0] = (char)tolower((unsigned char)name[0]);
    return name;
}

const char *key_traits(const struct key *key, const struct rc_action *action, MPI_Op op)
{
    static const char *const sides[] = {"origin", "target", "result"};
    static const char *const relations[] = {
        [PEER] = "target=peer", [SELF] = "target=self", [NOBODY] = "nothing=proc_null"};
    static struct rc_traits traits;
    struct rc_call call = *action->call;
    struct rc_action named = *action;

    call.name = call_name(key->call);
    named.call = &call;
    named.op = op_name(op);
    rc_traits_clear(&traits);
    rc_describe_action(&traits, &named);
    describe_setting(&traits, key->setting);
    rc_state(&traits, "%s", relations[key->relation]);
    if (key->to_first_rank)
        rc_traits_add(&traits, "owner", "first");
    if (key->magnitude == 0)
        rc_traits_add(&traits, "nothing", key->is_empty_type ? "empty_type" : "zero_count");
    if (!key->element && key->layouts[RC_TARGET_SIDE])
        rc_traits_add_flag(&traits, "mixed", true);
    for (size_t i = 0; i < RC_SIDE_COUNT; i++)
        if (key->roomy >> i & 1)
            rc_traits_add(&traits, "roomy", sides[i]);
    return traits.text;
}

const char *key_step_words(const char *function, const struct access *access)
{
    static char words[2 * RC_CALL_NAME];
    char *end = stpcpy(stpcpy(words, "call="), call_name(function));

    if (access->effect == RC_ACCUMULATES)
        stpcpy(stpcpy(end, " op="), op_name(access->op));
    return words;
}
