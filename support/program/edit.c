#include "support/program/program.h"

#include <string.h>

static void close_gap(void *items, size_t size, unsigned *count, unsigned index)
{
    char *item = (char *)items + index * size;
    memmove(item, item + size, (--*count - index) * size);
}

void fz_remove_step(struct fz_program *program, unsigned step)
{
    const unsigned region = program->steps[step].region;

    close_gap(program->steps, sizeof *program->steps, &program->step_count, step);
    for (unsigned i = 0; i < program->step_count; i++)
        if (program->steps[i].region == region)
            return;
    close_gap(program->regions, sizeof *program->regions, &program->region_count, region);
    for (unsigned i = 0; i < program->step_count; i++)
        program->steps[i].region -= program->steps[i].region > region;
}

void fz_remove_conflicts(struct fz_program *program)
{
    for (unsigned i = 0; i < program->step_count;) {
        if (fz_step_rule(program, &program->steps[i]))
            fz_remove_step(program, i);
        else
            i++;
    }
}

void fz_remove_epoch(struct fz_program *program, unsigned epoch)
{
    for (unsigned i = program->step_count; i-- > 0;) {
        if (program->steps[i].epoch == epoch)
            fz_remove_step(program, i);
        else
            program->steps[i].epoch -= program->steps[i].epoch > epoch;
    }
    if (!program->epochs[epoch].overlap && epoch + 1 < program->epoch_count)
        program->epochs[epoch + 1].overlap = FZ_ALONE;
    close_gap(program->epochs, sizeof *program->epochs, &program->epoch_count, epoch);
}

void fz_remove_window(struct fz_program *program, unsigned window)
{
    for (unsigned i = program->epoch_count; i-- > 0;) {
        if (program->epochs[i].window == window)
            fz_remove_epoch(program, i);
        else
            program->epochs[i].window -= program->epochs[i].window > window;
    }
    for (unsigned i = 0; i < program->region_count; i++)
        program->regions[i].window -= program->regions[i].window > window;
    close_gap(program->windows, sizeof *program->windows, &program->window_count, window);
}
