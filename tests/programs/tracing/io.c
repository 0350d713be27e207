// Reads and writes in every way, in the current folder. It prints for each file a part of its name,
// and its own count of the bytes that it read and wrote.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <wchar.h>

#include "tracing.h"

static char buffer[4096];
// Unknown to the compiler, so that _FORTIFY_SOURCE calls its checking functions.
static volatile size_t hundred = 100;
static volatile int read_only = O_RDONLY;

static void report(const char* name, long bytes_read, long bytes_written) {
  printf("%s %ld %ld\n", name, bytes_read, bytes_written);
}

FRAME void descriptors(void) {
  const struct iovec two[] = {{buffer, 10}, {buffer, 20}};
  int file = open("plain", O_CREAT | O_WRONLY, 0600);
  long out = write(file, buffer, 1000);
  out += pwrite(file, buffer, 200, 1000) + writev(file, two, 2);
  out += pwritev(file, two, 2, 5) + pwritev2(file, two, 2, 5, 0);
  CHECK(read(file, buffer, hundred) == -1 && errno == EBADF);
  CHECK(fsync(file) == 0 && close(file) == 0);

  file = open("plain", read_only);
  long in = read(file, buffer, hundred) + pread(file, buffer, hundred, 7) + readv(file, two, 2);
  in += preadv(file, two, 2, 9) + preadv2(file, two, 2, 9, 0);
  const int copy = creat("copy é", 0600);
  long copied = sendfile(copy, file, NULL, 300);
  copied += copy_file_range(file, NULL, copy, NULL, 50, 0);
  report("plain", in + copied, out);
  report("copy é", 0, copied);

  // From here on the descriptor is another file, with no call that closed it.
  dup2(creat("redirected", 0600), copy);
  report("redirected", 0, write(copy, buffer, 5));
}

FRAME void streams(void) {
  FILE* stream = fopen("stream", "w");
  long out = 0;
  for (int line = 0; line < 3000; line++) {
    out += fprintf(stream, "%d", line) + (putc_unlocked('\n', stream) != EOF);
  }
  out += (long)fwrite(buffer, 1, sizeof buffer, stream);
  fflush(stream);
  out += write(fileno(stream), "x", 1) + dprintf(fileno(stream), "%d", 42);
  fclose(stream);

  stream = fopen("stream", "r");
  long in = (long)strlen(fgets(buffer, (int)hundred, stream));
  in += (long)fread(buffer, 1, hundred, stream);
  while (getc_unlocked(stream) != EOF) in++;
  fclose(stream);
  report("stream", in, out);

  report("wide", 0, fwprintf(fopen("wide", "w"), L"flushed at %s", "exit"));
}

FRAME void sockets(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  CHECK(!bind(listener, (struct sockaddr*)&address, size) && !listen(listener, 1));
  getsockname(listener, (struct sockaddr*)&address, &size);
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  CHECK(!connect(client, (struct sockaddr*)&address, size));
  const int server = accept(listener, NULL, NULL);

  struct iovec piece = {buffer, 100};
  struct mmsghdr message = {.msg_hdr = {.msg_iov = &piece, .msg_iovlen = 1}};
  long out = send(client, buffer, 100, 0) + sendto(client, buffer, 100, 0, NULL, 0);
  out += sendmsg(client, &message.msg_hdr, 0);
  out += sendmmsg(client, &message, 1, 0) == 1 ? (long)message.msg_len : 0;
  CHECK(recv(server, buffer, hundred, MSG_PEEK) > 0);
  long in = recv(server, buffer, hundred, MSG_WAITALL);
  in += recvfrom(server, buffer, hundred, MSG_WAITALL, NULL, NULL);
  in += recvmsg(server, &message.msg_hdr, MSG_WAITALL);
  in += recvmmsg(server, &message, 1, MSG_WAITALL, NULL) == 1 ? (long)message.msg_len : 0;
  printf("-> 127.0.0.1:%d 0 %ld\n", ntohs(address.sin_port), out);
  printf("tcp 127.0.0.1:%d -> %ld 0\n", ntohs(address.sin_port), in);
}

static int handler_file;
static volatile long handler_bytes;

FRAME void write_in_handler(int signal) { handler_bytes += write(handler_file, &signal, 1); }

// The signals come in the middle of traced calls, and of the tracing itself.
FRAME void interrupted(void) {
  handler_file = creat("handler", 0600);
  const int file = creat("interrupted", 0600);
  signal(SIGALRM, write_in_handler);
  const struct itimerval often = {{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &often, NULL);
  long out = 0;
  while (handler_bytes < 300) out += pwrite(file, buffer, 3, 0);
  signal(SIGALRM, SIG_IGN);
  report("handler", 0, handler_bytes);
  report("interrupted", 0, out);
}

int main(void) {
  descriptors();
  streams();
  sockets();
  interrupted();
  return 0;
}
