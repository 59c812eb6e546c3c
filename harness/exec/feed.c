#include "harness/exec/feed.h"

#include "harness/base/base.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A launch is stepped fifty times a second, so the pipe's size sets the speed. */
enum { BLOCK_BYTES = 1 << 16, PIPE_BYTES = 1 << 20 };

/* All that has been read so far. */
static FILE *copy;
static off_t copied;
static bool ended;

bool has_standard_input(void)
{
    struct stat input;
    struct stat nothing;

    return !isatty(STDIN_FILENO) && fstat(STDIN_FILENO, &input) == 0 &&
           !(S_ISCHR(input.st_mode) && stat("/dev/null", &nothing) == 0 &&
             input.st_rdev == nothing.st_rdev);
}

static _Noreturn void give_up(void)
{
    die(STATUS_UNTRUSTED, "cannot keep a copy of standard input: %s", strerror(errno));
}

struct feed feed_open(void)
{
    int ends[2];

    if (!has_standard_input())
        return (struct feed){0};
    if ((!copy && !(copy = tmpfile())) || pipe2(ends, O_CLOEXEC) != 0)
        give_up();
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
    return (struct feed){ends[0], ends[1], 0};
}

static void copy_more(void)
{
    char block[BLOCK_BYTES];

    if (ended || poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) <= 0)
        return;
    const ssize_t count = read(STDIN_FILENO, block, sizeof block);
    ended = count <= 0;
    if (!ended && pwrite(fileno(copy), block, (size_t)count, copied) != count)
        give_up();
    copied += ended ? 0 : count;
}

static bool give_more(struct feed *feed)
{
    char block[BLOCK_BYTES];

    if (feed->given == copied)
        copy_more();
    const ssize_t count = pread(fileno(copy), block, sizeof block, feed->given);
    const ssize_t written = count > 0 ? write(feed->pipe, block, (size_t)count) : 0;
    feed->given += written > 0 ? written : 0;
    return written > 0;
}

void feed_step(struct feed *feed)
{
    if (!feed->pipe)
        return;
    for (int i = 0; i < PIPE_BYTES / BLOCK_BYTES && give_more(feed); i++)
        continue;
    if (ended && feed->given == copied) {
        close(feed->pipe);
        feed->pipe = 0;
    }
}

void feed_close(struct feed *feed)
{
    if (feed->pipe)
        close(feed->pipe);
    if (feed->input)
        close(feed->input);
    *feed = (struct feed){0};
}
