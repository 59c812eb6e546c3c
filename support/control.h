/* Reads the library's control variables through MPI_T. */
#ifndef RC_CONTROL_H
#define RC_CONTROL_H

/* Records a line "setting NAME KIND [VALUE [LABEL]]" for each name. KIND is number, text, other or
 * unknown; LABEL is what an enumeration calls the number. */
void rc_record_control_variables(char *const *names, int count);

#endif
