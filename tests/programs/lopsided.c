// An MPI job, or with -fopenmp three threads, in which member N spends 100 ms in even() and
// (N + 1) * 100 ms in uneven().
#ifdef _OPENMP
#include <omp.h>
#elif defined(WITH_MPI)
#include <mpi.h>
#endif

#include "spin.h"

__attribute__((noipa)) void even(void) { spin(100); }
__attribute__((noipa)) void uneven(int member) { spin(100.0 * (member + 1)); }

int main(void) {
#ifdef _OPENMP
#pragma omp parallel num_threads(3)
  {
    even();
    uneven(omp_get_thread_num());
  }
#elif defined(WITH_MPI)
  int rank;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  even();
  uneven(rank);
  MPI_Finalize();
#endif
  return 0;
}
