#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace sonde {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// Owns a range made by mmap. It is empty, with errno set, if mmap failed.
class Mapping {
 public:
  Mapping() = default;
  Mapping(int fd, std::size_t size, int protection, int flags, std::size_t offset = 0);
  Mapping(Mapping&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Mapping& operator=(Mapping other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  char* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::string_view bytes() const { return {data_, size_}; }
  explicit operator bool() const { return data_ != nullptr; }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

// A regular file that is read in pieces. Unlike a mapping, it adds nothing to the memory in use and
// is safe when the file shrinks. It throws an Error that names the path and the cause.
class InputFile {
 public:
  explicit InputFile(std::string path);

  const std::string& path() const { return path_; }
  int descriptor() const { return file_.get(); }
  std::uint64_t size() const { return size_; }  // when it was opened

  // Gives fewer bytes only where the file ends. Any thread may call this.
  std::string read(std::uint64_t offset, std::size_t count) const;

 private:
  std::string path_;
  Descriptor file_;
  std::uint64_t size_ = 0;
};

// These throw an Error that names the path and the cause.
std::string read_file(const std::string& path);
Mapping map_file(const std::string& path);
void write_all(int fd, std::string_view bytes, const std::string& path);

}  // namespace sonde
