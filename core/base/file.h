#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuworth {

/// Owns a POSIX file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

/// An anonymous file in memory, closed on exec. Its descriptor is negative on failure.
Descriptor create_anonymous_file(const char* name);

/// A regular file that any thread can read at any place. Failures are `InputError`s that name it.
class InputFile {
 public:
  explicit InputFile(std::string path);
  virtual ~InputFile() = default;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string name() const { return std::filesystem::path(path_).filename(); }
  [[nodiscard]] size_t size() const { return size_; }
  virtual void read(size_t offset, std::span<std::byte> into) const;
  [[nodiscard]] std::string text(size_t offset, size_t count) const;
  /// The first `count` bytes, or all of a shorter file.
  [[nodiscard]] std::string head(size_t count) const { return text(0, std::min(count, size_)); }

 protected:
  size_t size_ = 0;

 private:
  std::string path_;
  Descriptor descriptor_;
};

/// A file that appears whole, on `commit`, or not at all. It never replaces a read-only file.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void open_named_draft();
  void assign_draft_name();

  std::filesystem::path path_;
  std::filesystem::path draft_;  ///< Empty for a descriptor, a pipe or a device, which is written directly.
  bool draft_has_name_ = false;
  Descriptor descriptor_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// As far as the process is permitted to. Does nothing if `source` does not exist.
void copy_owner_and_mode(const std::filesystem::path& source, const Descriptor& destination);

/// Throws `InputError` now if writing `path` is bound to fail later.
void require_writable(const std::filesystem::path& path);

/// Differs once any of the files has been written, replaced or removed.
uint64_t stamp_of(const std::vector<std::string>& paths);

std::string lower_case(std::string_view text);
/// ".PNG" as ".png".
std::string lower_case_extension(const std::filesystem::path& path);

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace gpuworth
