/* Reads the library's control variables through MPI_T. */
#ifndef RC_CONTROL_H
#define RC_CONTROL_H

#include <stdbool.h>

/* Records a line "setting NAME KIND [VALUE [LABEL]]" for each name. KIND is number, text, other or
 * unknown; LABEL is what an enumeration calls the number. */
void rc_record_control_variables(char *const *names, int count);

/* Works without MPI_Init. */
bool rc_is_control_variable(const char *name);

#endif
