// A preloaded library that cuts the file in $SHRINK to one page as soon as it is mapped.
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void* mmap(void* address, size_t size, int protection, int flags, int fd, off_t offset) {
  void* mapping = (void*)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
  const char* path = getenv("SHRINK");
  struct stat mapped;
  struct stat named;
  if (path && fstat(fd, &mapped) == 0 && stat(path, &named) == 0 && mapped.st_ino == named.st_ino &&
      truncate(path, getpagesize()) != 0) {
    abort();
  }
  return mapping;
}
