// Controls its recording through gprofng's library, by the functions for C or those for Fortran.
// usage: collector_api c|fortran
#include <stdio.h>
#include <string.h>

#include "../spin.h"

void collector_pause(void), collector_resume(void), collector_terminate_expt(void);
void collector_pause_(void), collector_resume_(void), collector_terminate_expt_(void);
void collector_sample(const char* label);
void collector_sample_(const char* label, long length);

__attribute__((noipa)) void before(void) { spin(100); }
__attribute__((noipa)) void paused(void) { spin(100); }
__attribute__((noipa)) void labelled(void) { spin(100); }
__attribute__((noipa)) void afterwards(void) { spin(100); }

int main(int argc, char** argv) {
  const int is_c = argc < 2 || strcmp(argv[1], "c") == 0;
  before();
  (is_c ? collector_pause : collector_pause_)();
  paused();
  (is_c ? collector_resume : collector_resume_)();
  is_c ? collector_sample("solve") : collector_sample_("solve   and no more", 8);
  labelled();
  (is_c ? collector_terminate_expt : collector_terminate_expt_)();
  collector_resume();
  afterwards();
  puts("done");
  return 0;
}
