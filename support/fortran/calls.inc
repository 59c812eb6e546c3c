! The calls that take counts, in the order of rc_calls, on the buffers ORIGIN and RESULT.
select case (a%call)
case (0)
    call MPI_Put(ORIGIN, a%origin_count, origin_type, &
                 a%rank, a%displacement, a%count, element, win, status)
case (1)
    call MPI_Get(RESULT, a%result_count, result_type, &
                 a%rank, a%displacement, a%count, element, win, status)
case (2)
    call MPI_Accumulate(ORIGIN, a%origin_count, origin_type, &
                        a%rank, a%displacement, a%count, element, MPI_SUM, win, status)
case (3)
    call MPI_Get_accumulate(ORIGIN, a%origin_count, origin_type, &
                            RESULT, a%result_count, result_type, &
                            a%rank, a%displacement, a%count, element, MPI_SUM, win, status)
case (4)
    call MPI_Rput(ORIGIN, a%origin_count, origin_type, &
                  a%rank, a%displacement, a%count, element, win, request, status)
case (5)
    call MPI_Rget(RESULT, a%result_count, result_type, &
                  a%rank, a%displacement, a%count, element, win, request, status)
case (6)
    call MPI_Raccumulate(ORIGIN, a%origin_count, origin_type, &
                         a%rank, a%displacement, a%count, element, MPI_SUM, win, request, status)
case (7)
    call MPI_Rget_accumulate(ORIGIN, a%origin_count, origin_type, &
                             RESULT, a%result_count, result_type, a%rank, a%displacement, &
                             a%count, element, MPI_SUM, win, request, status)
end select
#undef ORIGIN
#undef RESULT
