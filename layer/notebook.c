#include "layer/notebook.h"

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
enum { CHUNK_BYTES = 1 << 16, CHUNK_PAGES = CHUNK_BYTES / RC_NOTE_BYTES };
/* The layer's own frames at the top of a stack are no more than this. */
enum { OWN_FRAMES = 8 };
/* Enough to see through the Fortran bindings, which make all calls from one place. */
enum { TELLING_FRAMES = 4 };

struct rc_notebook *notebook;

/* It stays open, since NFS writes mapped pages back when the process closes it by ending. */
static int descriptor = -1;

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
static union rc_note_page *next_page(void)
{
    static union rc_note_page *chunk;
    static size_t used;

    if (used % CHUNK_PAGES == 0) {
        const off_t start = (off_t)used * RC_NOTE_BYTES;
        errno = posix_fallocate(descriptor, start, CHUNK_BYTES);
        chunk =
            errno ? MAP_FAILED
                  : mmap(NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, start);
    }
    return chunk == MAP_FAILED ? NULL : &chunk[used++ % CHUNK_PAGES];
}

static struct rc_note *next_note(void)
{
    static struct rc_note lost;
    union rc_note_page *page = next_page();

    if (!page)
        notebook->events |= RC_EVENT_FULL;
    return page ? &page->note : &lost;
}

static void copy_real_path(char copy[RC_NOTE_TEXT], const char *path)
{
    char real[PATH_MAX];

    snprintf(copy, RC_NOTE_TEXT, "%.*s", RC_NOTE_TEXT - 1, realpath(path, real) ? real : path);
}

static int note_module(struct dl_phdr_info *module, size_t size, void *context)
{
    static struct map noted = MAP_OF(uint64_t[2], bool);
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
    bool *is_noted = map_at(&noted, span);
    if (*is_noted)
        return 0;
    *is_noted = true;

    struct rc_note *note = next_note();
    *note = (struct rc_note){RC_NOTE_MODULE, .frames = {span[0], span[1], module->dlpi_addr}};
    copy_real_path(note->text, *module->dlpi_name ? module->dlpi_name : "/proc/self/exe");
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
    const char *own = library_of(&notebook);
    const char *callers = library_of(caller);

    if (own)
        copy_real_path(notebook->library, callers ? callers : own);
    if (own && callers && strcmp(own, callers) != 0) {
        notebook->events |= RC_EVENT_OTHER_MPI;
        rc_die("the program uses %s, not %s", callers, own);
    }
}

static void note_exit(int status, void *context)
{
    (void)context;
    /* A child that the program forked shares the file. */
    if (notebook->pid != getpid() || notebook->events & RC_EVENT_ABORTED)
        return;
    notebook->status = status & 0xff;
    notebook->events |= RC_EVENT_EXITED;
}

void notebook_open(const void *caller)
{
    const char *directory = getenv(RC_NOTES_VARIABLE);
    char host[HOST_NAME_MAX + 1] = "";
    char path[PATH_MAX];

    if (notebook || !directory)
        return;
    gethostname(host, sizeof host - 1);
    snprintf(path, sizeof path, "%s/%s.%ld" RC_NOTES_SUFFIX, directory, host, (long)getpid());
    descriptor = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    union rc_note_page *first = descriptor < 0 ? NULL : next_page();
    if (!first)
        rc_die("on %s, cannot write %s: %s; every host must see the run directory", host, path,
               strerror(errno));
    notebook = &first->book;
    notebook->pid = getpid();
    notebook->rank = -1;
    check_library(caller);
    dl_iterate_phdr(note_module, NULL);
    on_exit(note_exit, NULL);
}

/* From the program's own frame outwards. */
static void take_stack(const struct visit *visit, uint64_t *frames, int wanted)
{
    void *stack[OWN_FRAMES + RC_NOTE_FRAMES];
    const int count = backtrace(stack, OWN_FRAMES + wanted);
    int first = 0;

    while (first < count && stack[first] != visit->caller)
        first++;
    frames[0] = (uintptr_t)visit->caller;
    for (int i = 1; i < wanted; i++)
        frames[i] = first + i < count ? (uintptr_t)stack[first + i] : 0;
}

struct rc_note *notebook_add(const struct visit *visit, enum rc_note_kind kind, const char *text)
{
    dl_iterate_phdr(note_module, NULL);

    struct rc_note *note = next_note();
    memset(note->least, 0xff, sizeof note->least);
    take_stack(visit, note->frames, RC_NOTE_FRAMES);
    snprintf(note->call, sizeof note->call, "%s", visit->call);
    snprintf(note->text, sizeof note->text, "%s", text);
    note->kind = kind;
    return note;
}

struct rc_note *notebook_find(const struct visit *visit, enum rc_note_kind kind, const char *text)
{
    struct place {
        uint64_t frames[TELLING_FRAMES];
        uint64_t kind;
        const char *call;
    } place = {.kind = kind, .call = visit->call};
    static struct map notes = MAP_OF(struct place, struct rc_note *);

    take_stack(visit, place.frames, TELLING_FRAMES);
    struct rc_note **note = map_at(&notes, &place);
    if (!*note)
        *note = notebook_add(visit, kind, text);
    return *note;
}
