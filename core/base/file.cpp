#include "core/base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "core/base/error.h"
#include "core/base/output_path.h"
#include "core/base/random.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

std::string last_error() { return std::generic_category().message(errno); }

[[noreturn]] void fail_to_write(const fs::path& path) {
  throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), last_error()));
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor create_anonymous_file(const char* name) {
  return Descriptor(static_cast<int>(syscall(SYS_memfd_create, name, MFD_CLOEXEC)));  // Bionic lacks the wrapper.
}

InputFile::InputFile(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (descriptor_.get() < 0 || fstat(descriptor_.get(), &status) != 0) throw InputError("{}: {}", path_, last_error());
  if (S_ISDIR(status.st_mode)) throw InputError("{}: this is a folder, not a file", path_);
  if (!S_ISREG(status.st_mode)) throw InputError("{}: not a regular file; save it to one first", path_);
  if (status.st_size == 0) throw InputError("{}: the file is empty", path_);
  size_ = status.st_size;
}

void InputFile::read(size_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t count = pread(descriptor_.get(), into.data(), into.size(), static_cast<off_t>(offset));
    if (count <= 0) throw InputError("{}: {}", path_, count == 0 ? "the file shrank while in use" : last_error());
    offset += count;
    into = into.subspan(count);
  }
}

std::string InputFile::text(size_t offset, size_t count) const {
  std::string bytes(count, '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  // Opening /dev/fd/N again would lose the offset and O_APPEND of a redirection.
  const std::optional<int> inherited = find_descriptor_number(path_);
  if (std::error_code ignored; inherited || fs::is_other(path_, ignored)) {
    descriptor_ =
        Descriptor(inherited ? fcntl(*inherited, F_DUPFD_CLOEXEC, 0) : open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (descriptor_.get() < 0) fail_to_write(path_);
    return;
  }
  if (is_read_only(path_)) throw std::runtime_error(fmt::format("cannot write {}: it is read-only", path_.string()));
  path_ = resolve_symlinks(path_);  // Replace what a link points to, not the link.
  draft_ = path_.parent_path() / fmt::format(".gpuworth-{}.part", gettid());
  // A draft with no name goes with the process, however that ends. Not every file system has them.
  descriptor_ = Descriptor(open((path_.parent_path() / ".").c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0666));
  if (descriptor_.get() < 0) open_named_draft();
  copy_owner_and_mode(path_, descriptor_);
}

void OutputFile::open_named_draft() {
  const int number = open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (number < 0) fail_to_write(path_);
  descriptor_ = Descriptor(number);
  draft_has_name_ = true;
}

void OutputFile::assign_draft_name() {
  const std::string descriptor_path = fmt::format("/proc/self/fd/{}", descriptor_.get());
  unlink(draft_.c_str());
  draft_has_name_ = linkat(AT_FDCWD, descriptor_path.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) == 0;
  if (draft_has_name_) return;
  // Android forbids hard links, so the contents are copied.
  const Descriptor source = std::move(descriptor_);
  open_named_draft();
  copy_owner_and_mode(path_, descriptor_);
  constexpr size_t max_copy_bytes = size_t{1} << 30;
  off_t offset = 0;
  while (const ssize_t count = sendfile(descriptor_.get(), source.get(), &offset, max_copy_bytes)) {
    if (count < 0 && errno != EINTR) fail_to_write(path_);
  }
}

OutputFile::~OutputFile() {
  if (draft_has_name_) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to_write(path_);
    bytes.remove_prefix(count);
  }
}

void OutputFile::commit() {
  if (draft_.empty()) return;
  if (!draft_has_name_) assign_draft_name();
  // A network file system may report a full disk only when the file is closed.
  if (close(dup(descriptor_.get())) != 0) fail_to_write(path_);
  if (rename(draft_.c_str(), path_.c_str()) != 0) fail_to_write(path_);
  draft_has_name_ = false;
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void copy_owner_and_mode(const fs::path& source, const Descriptor& destination) {
  struct stat status{};
  if (stat(source.c_str(), &status) != 0) return;
  // Any member may set the group, but only root the owner.
  [[maybe_unused]] const int group_result = fchown(destination.get(), static_cast<uid_t>(-1), status.st_gid);
  [[maybe_unused]] const int owner_result = fchown(destination.get(), status.st_uid, static_cast<gid_t>(-1));
  fchmod(destination.get(), status.st_mode & ACCESSPERMS);
}

void require_writable(const fs::path& path) {
  if (const std::optional<int> inherited = find_descriptor_number(path)) {
    const int flags = fcntl(*inherited, F_GETFL);
    if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY) return;
    throw InputError("cannot write {}: file descriptor {} is not open for writing", path.string(), *inherited);
  }
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) throw InputError("cannot write {}: {}", path.string(), error.message());
  if (fs::is_directory(status)) throw InputError("cannot write {}: it is a folder", path.string());
  const fs::path target = resolve_symlinks(path);
  const fs::path directory = target.has_parent_path() ? target.parent_path() : ".";
  if (!fs::is_other(status) && access((directory / ".").c_str(), W_OK | X_OK) != 0)
    throw InputError("cannot write {}: {}: {}", path.string(), directory.string(), last_error());
  if (is_read_only(path)) throw InputError("cannot write {}: it is read-only", path.string());
}

uint64_t stamp_of(const std::vector<std::string>& paths) {
  uint64_t stamp = 0;
  for (const std::string& path : paths) {
    struct stat status{};
    stat(path.c_str(), &status);
    for (const uint64_t fact :
         {status.st_ino, static_cast<uint64_t>(status.st_size), static_cast<uint64_t>(status.st_mtim.tv_sec),
          static_cast<uint64_t>(status.st_mtim.tv_nsec)}) {
      stamp = random_bits(stamp, fact);
    }
  }
  return stamp;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

std::string lower_case_extension(const fs::path& path) { return lower_case(path.extension().native()); }

}  // namespace gpuworth
