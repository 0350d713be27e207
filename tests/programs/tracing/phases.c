// Works in three phases, and controls its recording between them as its argument says.
// usage: phases marks|calls|self|recorder|group|delay
#include <signal.h>
#include <sonde.h>
#include <string.h>

#include "tracing.h"

static void work(size_t bytes) {
  escape(malloc(bytes));
  burn_ms(100);
  usleep(50000);
}

FRAME void first(void) { work(1000); }
FRAME void second(void) { work(2000); }
FRAME void third(void) { work(4000); }

static void change(const char* how, int begins_second) {
  if (!strcmp(how, "marks")) sonde_mark(begins_second ? "middle part" : NULL);
  if (!strcmp(how, "calls")) (begins_second ? sonde_resume : sonde_pause)();
  if (!strcmp(how, "self")) raise(SIGUSR1);
  if (!strcmp(how, "recorder") || !strcmp(how, "group")) {
    kill(!strcmp(how, "group") ? 0 : getppid(), SIGUSR1);
    usleep(500000);
  }
  if (!strcmp(how, "delay") && begins_second) sleep(2);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  errno = EDOM;
  sonde_mark("start");
  CHECK(errno == EDOM);
  first();
  change(argv[1], 1);
  second();
  change(argv[1], 0);
  third();
  return 0;
}
