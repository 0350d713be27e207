// Connecting, sending and receiving.

#include <sys/socket.h>

#include <span>

#include "collector/tracing/replace.h"
#include "collector/tracing/waits/io.h"

namespace sonde::collector {
namespace {

using std::size_t;

// What is only peeked at is read again.
ssize_t receiving(int socket, int flags, auto call) {
  return flags & MSG_PEEK ? trace_io({socket}, call) : trace_reading({socket}, call);
}

ssize_t receiving_bytes(auto next, int socket, Opaque buffer, size_t size, int flags,
                        auto... rest) {
  return receiving(socket, flags, call_of(next, socket, buffer, size, flags, rest...));
}

ssize_t receiving_checked(auto next, int socket, Opaque buffer, size_t size, size_t room, int flags,
                          auto... rest) {
  return receiving(socket, flags, call_of(next, socket, buffer, size, room, flags, rest...));
}

ssize_t receiving_message(auto next, int socket, Opaque message, int flags) {
  return receiving(socket, flags, call_of(next, socket, message, flags));
}

ssize_t sending(auto next, int socket, auto... rest) {
  return trace_writing({socket}, call_of(next, socket, rest...));
}

std::uint64_t bytes_of(const mmsghdr* messages, int result) {
  std::uint64_t bytes = 0;
  for (const mmsghdr& message : std::span(messages, bytes_in(result))) bytes += message.msg_len;
  return bytes;
}

int receiving_many(auto next, int socket, mmsghdr* messages, unsigned count, int flags,
                   Opaque timeout) {
  const IoTarget target = {socket};
  return trace_io(
      flags & MSG_PEEK ? target : target.with(wire::CallStart::kReads),
      call_of(next, socket, messages, count, flags, timeout), [&](int result) {
        return CallEffect{.bytes_read = flags & MSG_PEEK ? 0 : bytes_of(messages, result)};
      });
}

int sending_many(auto next, int socket, mmsghdr* messages, auto... rest) {
  return trace_io(
      {socket, nullptr, wire::CallStart::kWrites}, call_of(next, socket, messages, rest...),
      [&](int result) { return CallEffect{.bytes_written = bytes_of(messages, result)}; });
}

// If it returns before the connection stands, the socket's next use finds the peer's name.
int connecting(auto next, int socket, auto... rest) {
  const int result =
      trace_io({socket, nullptr, wire::CallStart::kConnects}, call_of(next, socket, rest...),
               [&](int /*result*/) { return CallEffect{.renamed = socket}; });
  forget_descriptor(socket);
  return result;
}

int accepting(auto next, int socket, auto... rest) {
  return trace_io({socket, nullptr, wire::CallStart::kAccepts}, call_of(next, socket, rest...));
}

}  // namespace

SONDE_WRAP(connect, connecting, int, int, Opaque, socklen_t)
SONDE_WRAP(accept, accepting, int, int, Opaque, Opaque)
SONDE_WRAP(accept4, accepting, int, int, Opaque, Opaque, int)

SONDE_WRAP(recv, receiving_bytes, ssize_t, int, Opaque, size_t, int)
SONDE_WRAP(recvfrom, receiving_bytes, ssize_t, int, Opaque, size_t, int, Opaque, Opaque)
SONDE_WRAP(__recv_chk, receiving_checked, ssize_t, int, Opaque, size_t, size_t, int)
SONDE_REPLACE(__recvfrom_chk, ssize_t,
              (int socket, Opaque buffer, size_t size, size_t room, int flags, Opaque sender,
               Opaque sender_size)) {
  return receiving_checked(next___recvfrom_chk(), socket, buffer, size, room, flags, sender,
                           sender_size);
}
SONDE_WRAP(recvmsg, receiving_message, ssize_t, int, Opaque, int)
SONDE_WRAP_32(__recvmsg64, receiving_message, ssize_t, int, Opaque, int)
SONDE_WRAP(recvmmsg, receiving_many, int, int, mmsghdr*, unsigned, int, Opaque)
SONDE_WRAP_32(__recvmmsg64, receiving_many, int, int, mmsghdr*, unsigned, int, Opaque)

SONDE_WRAP(send, sending, ssize_t, int, Opaque, size_t, int)
SONDE_WRAP(sendto, sending, ssize_t, int, Opaque, size_t, int, Opaque, socklen_t)
SONDE_WRAP(sendmsg, sending, ssize_t, int, Opaque, int)
SONDE_WRAP_32(__sendmsg64, sending, ssize_t, int, Opaque, int)
SONDE_WRAP(sendmmsg, sending_many, int, int, mmsghdr*, unsigned, int)
SONDE_WRAP_32(__sendmmsg64, sending_many, int, int, mmsghdr*, unsigned, int)

}  // namespace sonde::collector
