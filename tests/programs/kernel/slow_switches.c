// Preloaded, it delays a process each time that it starts a perf event, as a busy host may.

#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int ioctl(int fd, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  const int result = (int)syscall(SYS_ioctl, fd, request, va_arg(arguments, void*));
  va_end(arguments);
  if (request == PERF_EVENT_IOC_ENABLE) usleep(20000);
  return result;
}
