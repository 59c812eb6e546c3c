#include "layer/trace_file.h"

#include "layer/map.h"
#include "support/runtime/record.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A multiple of any machine's page size. */
enum { CHUNK_BYTES = 1 << 16, CHUNK_PAGES = CHUNK_BYTES / RC_RECORD_BYTES };
/* The layer's own frames at the top of a stack are no more than this. */
enum { OWN_FRAMES = 8 };
/* Enough to see through the Fortran bindings, which make all calls from one call site. */
enum { KEY_FRAMES = 4 };

struct rc_trace_header *trace_header;

/* It stays open, since NFS writes mapped pages back when the process closes it by ending. */
static int descriptor = -1;
/* It starts from a hash of the file's name, so that the processes have different ids. */
static uint64_t last_id;

void rc_die(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("rmacheck's layer: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(RC_EXIT_USAGE);
}

/* The disk space is claimed first, or a full disk would be a SIGBUS in the user's program. */
static union rc_trace_page *next_page(void)
{
    static union rc_trace_page *chunk;
    static size_t used;

    if (used % CHUNK_PAGES == 0) {
        const off_t start = (off_t)used * RC_RECORD_BYTES;
        errno = posix_fallocate(descriptor, start, CHUNK_BYTES);
        chunk =
            errno ? MAP_FAILED
                  : mmap(NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, start);
    }
    return chunk == MAP_FAILED ? NULL : &chunk[used++ % CHUNK_PAGES];
}

/* If the file cannot grow, what is written goes to a page that nobody reads. */
static union rc_trace_page *next_or_lost_page(void)
{
    static union rc_trace_page lost;
    union rc_trace_page *page = next_page();

    if (!page)
        trace_header->events |= RC_EVENT_FULL;
    return page ? page : &lost;
}

static struct rc_trace_record *next_record(void)
{
    return &next_or_lost_page()->record;
}

/* Several epochs are open at once, so unlike records they cannot share the lost page. */
struct rc_trace_epoch *trace_add_epoch(void)
{
    union rc_trace_page *page = next_or_lost_page();

    return trace_header->events & RC_EVENT_FULL ? allocate(1, sizeof page->epoch) : &page->epoch;
}

static void copy_real_path(char copy[RC_RECORD_TEXT], const char *path)
{
    char real[PATH_MAX];

    snprintf(copy, RC_RECORD_TEXT, "%.*s", RC_RECORD_TEXT - 1, realpath(path, real) ? real : path);
}

static int record_module(struct dl_phdr_info *module, size_t size, void *context)
{
    static struct map recorded = MAP_OF(uint64_t[2], bool);
    uint64_t span[2] = {UINT64_MAX, 0};

    (void)size, (void)context;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const uint64_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        if (start < span[0])
            span[0] = start;
        if (start + segment->p_memsz > span[1])
            span[1] = start + segment->p_memsz;
    }
    bool *is_recorded = map_at(&recorded, span);
    if (*is_recorded)
        return 0;
    *is_recorded = true;

    struct rc_trace_record *record = next_record();
    *record =
        (struct rc_trace_record){RC_RECORD_MODULE, .frames = {span[0], span[1], module->dlpi_addr}};
    copy_real_path(record->text, *module->dlpi_name ? module->dlpi_name : "/proc/self/exe");
    return 0;
}

/* The file of the MPI library that the code at `address` was linked with, or NULL. */
static const char *library_of(const void *address)
{
    struct link_map *module = NULL;
    Dl_info info;

    if (!dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP))
        return NULL;
    void *handle = dlopen(*module->l_name ? module->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return NULL;
    const void *symbol = dlsym(handle, "PMPI_Get_library_version");
    dlclose(handle);
    return symbol && dladdr(symbol, &info) ? info.dli_fname : NULL;
}

/* Handles differ between libraries, so the first use of one would crash. */
static void check_library(const void *caller)
{
    const char *own = library_of(&trace_header);
    const char *callers = library_of(caller);

    if (own)
        copy_real_path(trace_header->library, callers ? callers : own);
    if (own && callers && strcmp(own, callers) != 0) {
        trace_header->events |= RC_EVENT_OTHER_MPI;
        rc_die("the program uses %s, not %s", callers, own);
    }
}

static void record_exit(int status, void *context)
{
    (void)context;
    /* A child that the program forked shares the file. */
    if (trace_header->pid != getpid() || trace_header->events & RC_EVENT_ABORTED)
        return;
    trace_header->status = status & 0xff;
    trace_header->events |= RC_EVENT_EXITED;
}

void trace_open(const void *caller)
{
    const char *directory = getenv(RC_TRACE_VARIABLE);
    char host[HOST_NAME_MAX + 1] = "";
    char path[PATH_MAX];

    if (trace_header || !directory)
        return;
    gethostname(host, sizeof host - 1);
    snprintf(path, sizeof path, "%s/%s.%ld" RC_TRACE_SUFFIX, directory, host, (long)getpid());
    last_id = hash_text(path) >> 1;
    descriptor = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    union rc_trace_page *first = descriptor < 0 ? NULL : next_page();
    if (!first)
        rc_die("on %s, cannot write %s: %s; every host must see the run directory", host, path,
               strerror(errno));
    trace_header = &first->header;
    trace_header->pid = getpid();
    trace_header->rank = -1;
    check_library(caller);
    dl_iterate_phdr(record_module, NULL);
    on_exit(record_exit, NULL);
}

/* From the program's own frame outwards. */
static void take_stack(const struct call_site *site, uint64_t *frames, int wanted)
{
    void *stack[OWN_FRAMES + RC_RECORD_FRAMES];
    const int count = backtrace(stack, OWN_FRAMES + wanted);
    int first = 0;

    while (first < count && stack[first] != site->caller)
        first++;
    frames[0] = (uintptr_t)site->caller;
    for (int i = 1; i < wanted; i++)
        frames[i] = first + i < count ? (uintptr_t)stack[first + i] : 0;
}

struct rc_trace_record *trace_add(const struct call_site *site, enum rc_record_kind kind,
                                  const char *text)
{
    dl_iterate_phdr(record_module, NULL);

    struct rc_trace_record *record = next_record();
    memset(record->least, 0xff, sizeof record->least);
    take_stack(site, record->frames, RC_RECORD_FRAMES);
    snprintf(record->call, sizeof record->call, "%s", site->call);
    snprintf(record->text, sizeof record->text, "%s", text);
    record->id = ++last_id;
    record->kind = kind;
    for (size_t left = strlen(text); kind == RC_RECORD_CALL && left >= RC_RECORD_TEXT;
         left -= RC_RECORD_TEXT - 1) {
        struct rc_trace_record *more = next_record();
        text += RC_RECORD_TEXT - 1;
        snprintf(more->text, sizeof more->text, "%s", text);
        more->kind = RC_RECORD_MORE_TEXT;
    }
    return record;
}

struct rc_trace_record *trace_find(const struct call_site *site, enum rc_record_kind kind,
                                   const char *text)
{
    struct key {
        uint64_t frames[KEY_FRAMES];
        uint64_t kind;
        const char *call;
    } key = {.kind = kind, .call = site->call};
    static struct map records = MAP_OF(struct key, struct rc_trace_record *);

    take_stack(site, key.frames, KEY_FRAMES);
    struct rc_trace_record **record = map_at(&records, &key);
    if (!*record)
        *record = trace_add(site, kind, text);
    return *record;
}
