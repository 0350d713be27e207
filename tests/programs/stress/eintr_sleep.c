// Has no signal handlers, so treats EINTR from poll, nanosleep, select or epoll as fatal.
// expect: main;event_loop;leaf
#include "stress.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

FRAME void leaf(void) { burn_us(500); }
FRAME void event_loop(int epoll_fd) {
  for (int i = 0; i < 1000; i++) {
    struct timespec ts = {0, 50000};
    struct timeval tv = {0, 50};
    struct epoll_event ev;
    leaf();
    if (i % 20 == 0)
      CHECK(poll(NULL, 0, 1) == 0);
    else if (i % 20 == 1)
      CHECK(epoll_wait(epoll_fd, &ev, 1, 1) == 0);
    else if (i % 2)
      CHECK(nanosleep(&ts, NULL) == 0);
    else
      CHECK(select(0, NULL, NULL, NULL, &tv) == 0);
  }
}
// Sleeps through the whole run, until main writes to the pipe.
FRAME void* sleeper(void* fd) {
  struct pollfd p = {.fd = *(int*)fd, .events = POLLIN};
  CHECK(poll(&p, 1, -1) == 1);
  return NULL;
}

int main(void) {
  int wake[2], epoll_fd = epoll_create1(0);
  CHECK(epoll_fd >= 0 && pipe(wake) == 0);
  pthread_t t = start_thread(sleeper, &wake[0]);
  event_loop(epoll_fd);
  CHECK(write(wake[1], "x", 1) == 1);
  join_thread(t);
  DONE();
  return 0;
}
