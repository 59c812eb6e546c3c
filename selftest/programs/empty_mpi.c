/* Like an empty MPI program, with the library linked in. */
int fi_getinfo(void);
int MPI_Init(void);

int MPI_Init(void)
{
    return fi_getinfo();
}

int main(void)
{
    return MPI_Init();
}
