#include "collector/tracing/waits/descriptors.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <string_view>

#include "collector/tracing/tracer.h"
#include "collector/tracing/waits/call.h"
#include "collector/wine/wine.h"

namespace sonde::collector {
namespace {

// A hash of what each descriptor was when it was last named.
constexpr unsigned kRemembered = 1 << 16;
std::atomic<std::uint64_t> identities[kRemembered];

std::atomic<std::uint64_t>& identity_of(int descriptor) {
  return identities[static_cast<unsigned>(descriptor) % kRemembered];
}

std::uint64_t identify(int descriptor, const struct statx& status) {
  std::uint64_t hash = unwind::extend_hash(session.image, status.stx_ino);
  hash =
      unwind::extend_hash(hash, std::uint64_t{status.stx_dev_major} << 32 | status.stx_dev_minor);
  return unwind::extend_hash(hash, descriptor) | 1;
}

// `call` is getsockname or getpeername. Returns the size of the address.
socklen_t read_address(long call, int descriptor, char* place) {
  socklen_t size = sizeof(sockaddr_storage);
  return kernel(call, descriptor, place, &size) == 0 ? size : 0;
}

std::size_t describe_socket(wire::DescriptorName& record, char* tail) {
  socklen_t size = sizeof record.socket_type;
  kernel(SYS_getsockopt, record.descriptor, SOL_SOCKET, SO_TYPE, &record.socket_type, &size);
  record.own_address_size = read_address(SYS_getsockname, record.descriptor, tail);
  if (session.settings.tracing.wall) {
    ucred peer{};
    size = sizeof peer;
    kernel(SYS_getsockopt, record.descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    record.peer_pid = peer.pid;
  }
  return record.own_address_size +
         read_address(SYS_getpeername, record.descriptor, tail + record.own_address_size);
}

// The pipes that the process was started with.
std::uint64_t standard_inodes[3];

// A Windows program's own pipes and local sockets live in wineserver, and have no descriptor here.
bool leads_to_wineserver(const struct statx& status, std::uint32_t own_address_size,
                         std::string_view name) {
  if (wine::presence != wine::Presence::kSupported ||
      std::ranges::find(standard_inodes, status.stx_ino) != std::end(standard_inodes)) {
    return false;
  }
  if (!S_ISSOCK(status.stx_mode)) return name.starts_with("pipe:");
  // The first process connects to the server's socket, and a child gets one of a pair.
  name.remove_prefix(std::min<std::size_t>(own_address_size + sizeof(sa_family_t), name.size()));
  // The former gets a name from the kernel once it has sent something.
  return name.starts_with("socket") || (own_address_size == sizeof(sa_family_t) && name.empty());
}

std::size_t read_path(int descriptor, std::span<char> tail) {
  char link[48];
  (inject::Text(link, sizeof link) << "/proc/thread-self/fd/").number(descriptor);
  return std::max(kernel(SYS_readlinkat, AT_FDCWD, link, tail.data(), tail.size()), 0L);
}

[[gnu::noinline]] bool send_name(TracerLease& tracer, int descriptor) {
  struct statx status{};
  if (descriptor < 0 || kernel(SYS_statx, descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                               STATX_TYPE | STATX_INO, &status) == -EBADF) {
    return false;
  }
  const std::uint64_t identity = identify(descriptor, status);
  if (identity_of(descriptor) == identity) return true;

  wire::DescriptorName record = {.descriptor = descriptor, .mode = status.stx_mode};
  const std::span<char> tail = tracer.scratch();
  const std::size_t size = S_ISSOCK(status.stx_mode) ? describe_socket(record, tail.data())
                                                     : read_path(descriptor, tail);
  if (leads_to_wineserver(status, record.own_address_size, {tail.data(), size}))
    record.mode = wire::DescriptorName::kWineserver;
  tracer.send(record, tail.data(), size);
  identity_of(descriptor) = identity;
  return true;
}

}  // namespace

void note_standard_descriptors() {
  for (int descriptor = 0; descriptor < std::ssize(standard_inodes); ++descriptor) {
    struct statx status{};
    kernel(SYS_statx, descriptor, "", AT_EMPTY_PATH, STATX_INO, &status);
    standard_inodes[descriptor] = status.stx_ino;
  }
}

bool name_descriptor(TracerLease& tracer, int descriptor) {
  bool is_open = false;
  tracer.with_room([&] { is_open = send_name(tracer, descriptor); });
  return is_open;
}

void forget_descriptor(int descriptor) {
  if (traces_io()) identity_of(descriptor) = 0;
}

}  // namespace sonde::collector
